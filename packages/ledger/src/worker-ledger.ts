import { Dispatcher, type ThreadOptions } from "./dispatcher.ts";
import { Labels } from "./labels.ts";
import {
  Fn,
  functionIn,
  Kind,
  type LedgerMemory,
  NONE,
  openTables,
  Pod,
  Sharing,
  State,
  stateIn,
  statusOf,
  Ticket,
  TicketReal,
} from "./layout.ts";
import { Outcome } from "./pod-health.ts";
import { RetryKeys } from "./retry-keys.ts";

/** A referred function's owner decides whether its queue is full. This many may wait here for its word. */
const UNANSWERED_MAX = 256;

/** What `acquire` returns in place of a ticket. */
export enum Refusal {
  FunctionGone = -1,
  QueueFull = -2,
  /** This thread has no ticket left. */
  LedgerFull = -3,
  /** A ticket with the same key exists. See `findLease`. */
  KeyInUse = -4,
}

/** The ledger reads it during the call only, so one object can serve many calls. */
export interface Ask {
  readonly fn: number;
  readonly fnGeneration: number;
  readonly priority: number;
  /** What the request holds in memory while it waits. */
  readonly bytes: number;
  /** A hash, or 0 for none. */
  readonly session: number;
  /** A hash in two halves. The low one is 0 for no key, and only then. */
  readonly keyHigh: number;
  readonly keyLow: number;
}

export interface TicketId {
  readonly ticket: number;
  readonly generation: number;
}

/** A worker's way into the ledger. Claiming and releasing take constant time and allocate nothing. */
export class WorkerLedger {
  protected readonly core: Dispatcher;
  private readonly keys: RetryKeys;
  private readonly labels: Labels;

  /** Workers count from 1. */
  constructor(
    memory: LedgerMemory,
    private readonly worker: number,
    options: ThreadOptions,
  ) {
    const tables = openTables(memory);
    this.core = new Dispatcher(tables, worker, options);
    this.keys = new RetryKeys(tables);
    this.labels = new Labels(tables);
  }

  /** This worker's tickets count up from here, and only as far as it has had in use at once. */
  get firstTicket(): number {
    return this.core.pool.first;
  }

  /** A ticket, or a refusal below zero. Unless the ticket `isHeld` at once, its answer comes through `collect`. */
  acquire(ask: Ask): number {
    const { core } = this;
    const { fn } = ask;
    core.locks.lock(fn);
    const result = this.admit(fn, ask);
    core.unlock(fn);
    return result;
  }

  /** Frees the ticket's slot or its place in the queue. Returns false if the ticket had already ended. */
  release(ticket: number, generation: number, outcome: Outcome): boolean {
    return this.end(ticket, generation, Kind.Request, outcome);
  }

  isHeld(ticket: number): boolean {
    return stateIn(this.core.tickets.get(ticket, Ticket.Status)) === State.Held;
  }

  generationOf(ticket: number): number {
    return this.core.tickets.get(ticket, Ticket.Generation);
  }

  podOf(ticket: number): number {
    return this.core.tickets.get(ticket, Ticket.Pod);
  }

  /** Gives up a held slot and waits for another, keeping the ticket's place. */
  retry(ticket: number, outcome: Outcome): void {
    const { core } = this;
    const fn = this.lockFunctionOf(ticket);
    const pod = core.unclaim(fn, ticket, outcome);
    core.tickets.setReal(ticket, TicketReal.AskedAtMs, core.tickets.getReal(ticket, TicketReal.GrantedAtMs));
    core.tickets.set(ticket, Ticket.Patient, 0);
    if (core.functions.get(fn, Fn.Open) === 0) core.announce(fn, ticket, State.Dismissed);
    else core.lineUp(fn, ticket, NONE);
    core.offer(fn, pod);
    core.reportDemand(fn);
    core.unlock(fn);
  }

  /** How long a waiter may hold out for a better pod before its thread must `insist`, or 0 if it is not holding out. */
  patienceMs(ticket: number): number {
    const { functions, tickets } = this.core;
    const status = tickets.get(ticket, Ticket.Status);
    if (stateIn(status) === State.Preferring)
      return functions.get(functionIn(status), Fn.AffinityWaitMs) || 1;
    return tickets.get(ticket, Ticket.Patient) === 0
      ? 0
      : functions.get(functionIn(status), Fn.PatienceMs) || 1;
  }

  /** Makes a waiter take any pod. */
  insist(ticket: number): void {
    const { core } = this;
    const fn = this.lockFunctionOf(ticket);
    core.tickets.set(ticket, Ticket.Patient, 0);
    if (stateIn(core.tickets.get(ticket, Ticket.Status)) === State.Preferring) core.queue.widen(fn, ticket);
    core.dispatch(fn);
    core.unlock(fn);
  }

  /** Any call may have served one of this worker's waiters, so check after each. */
  hasMail(): boolean {
    return this.core.mail.hasArrived();
  }

  /** Resolves once another thread may have sent something to collect. */
  mailArrival(): Promise<void> {
    return this.core.mail.arrival();
  }

  /** Reports each waiter that now holds a slot, or that was refused, in which case its ticket has ended. */
  collect(report: (ticket: number, isHeld: boolean, refusal?: Refusal) => void): void {
    const { mail, pool, tickets } = this.core;
    mail.collect(pool.usedBy(this.worker), (offset) => {
      const ticket = pool.first + offset;
      const status = Atomics.load(tickets.words, tickets.at(ticket, Ticket.Status));
      if (stateIn(status) === State.Granted) {
        tickets.set(ticket, Ticket.Status, statusOf(functionIn(status), State.Held));
        report(ticket, true);
      } else if (stateIn(status) === State.Dismissed) {
        const isTurnedAway = tickets.get(ticket, Ticket.TurnedAway) === this.generationOf(ticket) + 1;
        pool.free(ticket);
        report(ticket, false, isTurnedAway ? Refusal.QueueFull : Refusal.FunctionGone);
      }
    });
  }

  /** Turns a held ticket into a lease, which any worker can renew or release, and which outlives this one. */
  keepAsLease(ticket: number, ttlMs: number): void {
    this.keep(ticket, Kind.Lease, ttlMs);
  }

  /** Turns a held ticket into a hold, which ends by expiry or through its pod. */
  keepAsHold(ticket: number, ttlMs: number): void {
    this.keep(ticket, Kind.Hold, ttlMs);
  }

  /** The lease's time to live, or 0 if it has ended. Takes any numbers. */
  renewLease(ticket: number, generation: number): number {
    const { core } = this;
    const fn = this.lockIfLive(ticket, generation, Kind.Lease);
    if (fn === NONE) return 0;
    const ttlMs = core.tickets.get(ticket, Ticket.TtlMs);
    core.keep(ticket, Kind.Lease, ttlMs);
    core.unlock(fn);
    return ttlMs;
  }

  /** Takes any numbers, and never touches a request's slot or a hold. */
  releaseLease(ticket: number, generation: number, outcome: Outcome): boolean {
    return this.end(ticket, generation, Kind.Lease, outcome);
  }

  /** The lease with the ask's key. Undefined while its ticket still waits, and after it has ended. */
  findLease({ fn, keyHigh, keyLow }: Ask): TicketId | undefined {
    const { core } = this;
    core.locks.lock(fn);
    const ticket = this.keys.find(fn, keyHigh, keyLow);
    const isLease = core.tickets.get(ticket, Ticket.Kind) === Kind.Lease;
    const generation = this.generationOf(ticket);
    core.unlock(fn);
    return isLease ? { ticket, generation } : undefined;
  }

  /** Changes whenever the pod's label does. */
  labelVersionOf(pod: number): number {
    return this.core.pods.get(pod, Pod.Version);
  }

  /** The caller must hold a slot on the pod. */
  labelOf(pod: number): string {
    const { core } = this;
    const fn = core.pods.get(pod, Pod.Function);
    core.locks.lock(fn);
    const label = this.labels.read(pod);
    core.unlock(fn);
    return label;
  }

  /** For explaining a wait. */
  podCounts(fn: number): { listed: number; running: number; hasRoom: boolean } {
    const { functions } = this.core;
    const hasRoom = functions.get(fn, Fn.LevelSummary) !== 0;
    return { listed: functions.get(fn, Fn.Listed), running: functions.get(fn, Fn.Running), hasRoom };
  }

  /** Whether another replica has the function's counts, so that those here tell only part. */
  isReferred(fn: number): boolean {
    return this.core.functions.get(fn, Fn.Sharing) === Sharing.Referred;
  }

  // This and `end` are closures, in which V8 treats all that `this` leads to as constant and drops its checks.
  private readonly admit = (fn: number, ask: Ask): number => {
    const { core } = this;
    const { functions, tickets } = core;
    if (functions.get(fn, Fn.Generation) !== ask.fnGeneration) return Refusal.FunctionGone;
    if (ask.keyLow !== 0 && this.keys.find(fn, ask.keyHigh, ask.keyLow) !== NONE) return Refusal.KeyInUse;
    const ticket = core.pool.take();
    if (ticket === NONE) return Refusal.LedgerFull;
    const sequence = functions.get(fn, Fn.Sequence) + 1;
    functions.set(fn, Fn.Sequence, sequence);
    tickets.set(ticket, Ticket.Sequence, sequence);
    tickets.set(ticket, Ticket.Priority, ask.priority);
    tickets.set(ticket, Ticket.Bytes, ask.bytes);
    tickets.set(ticket, Ticket.Session, ask.session);
    tickets.set(ticket, Ticket.KeyHigh, ask.keyHigh);
    tickets.set(ticket, Ticket.KeyLow, ask.keyLow);

    // With nobody ahead and nothing to hold out for, the queue would only hand the ticket straight back.
    const isSimple = (functions.get(fn, Fn.LaneMask) | ask.session | ask.keyLow) === 0;
    const pod = isSimple ? core.index.best(fn) : NONE;
    if (
      pod === NONE ||
      (functions.get(fn, Fn.Sharing) !== Sharing.Alone && !core.mayGrant(fn)) ||
      (functions.get(fn, Fn.PatienceMs) !== 0 && core.latency.isWorthAvoiding(fn, pod, 1))
    ) {
      return this.enqueue(fn, ticket);
    }
    core.claim(fn, pod, ticket);
    tickets.set(ticket, Ticket.Status, statusOf(fn, State.Held));
    return ticket;
  };

  private enqueue(fn: number, ticket: number): number {
    const { core } = this;
    const { functions, tickets } = core;
    const session = tickets.get(ticket, Ticket.Session);
    let preferred = session === 0 ? NONE : core.sessions.podFor(fn, session);
    const mayWait =
      functions.get(fn, Fn.Waiting) < functions.get(fn, Fn.QueueSizeMax) &&
      functions.get(fn, Fn.WaitingBytes) <=
        functions.get(fn, Fn.QueueBytesMax) - tickets.get(ticket, Ticket.Bytes);
    const mayHoldOut = mayWait && functions.get(fn, Fn.AffinityWaitMs) !== 0;
    if (!mayHoldOut && core.pods.get(preferred, Pod.Place) === 0) preferred = NONE;
    tickets.set(
      ticket,
      Ticket.Patient,
      Number(mayWait && preferred === NONE && functions.get(fn, Fn.PatienceMs) !== 0),
    );
    tickets.setReal(ticket, TicketReal.AskedAtMs, core.clock.nowMs);
    core.lineUp(fn, ticket, preferred);
    core.refer(fn, ticket);
    core.offer(fn, preferred);
    core.reportDemand(fn);

    const isGranted = stateIn(tickets.get(ticket, Ticket.Status)) === State.Granted;
    const lacksKeyPlace = tickets.get(ticket, Ticket.KeyLow) !== 0 && !this.keys.add(ticket);
    if (lacksKeyPlace || !(isGranted || mayWait || this.mayAwaitOwner(fn))) {
      core.end(fn, ticket, Outcome.Unknown);
      return lacksKeyPlace ? Refusal.LedgerFull : Refusal.QueueFull;
    }
    if (isGranted) tickets.set(ticket, Ticket.Status, statusOf(fn, State.Held));
    return ticket;
  }

  private mayAwaitOwner(fn: number): boolean {
    return this.isReferred(fn) && this.core.functions.get(fn, Fn.Waiting) <= UNANSWERED_MAX;
  }

  private readonly end = (ticket: number, generation: number, kind: Kind, outcome: Outcome): boolean => {
    const fn = this.lockIfLive(ticket, generation, kind);
    if (fn === NONE) return false;
    this.core.end(fn, ticket, outcome);
    this.core.unlock(fn);
    return true;
  };

  private keep(ticket: number, kind: Kind, ttlMs: number): void {
    const fn = this.lockFunctionOf(ticket);
    this.core.keep(ticket, kind, ttlMs);
    this.core.unlock(fn);
  }

  /** Only for this thread's own live requests, which nobody else can end. */
  private lockFunctionOf(ticket: number): number {
    const fn = functionIn(this.core.tickets.get(ticket, Ticket.Status));
    this.core.locks.lock(fn);
    return fn;
  }

  protected lockIfLive(ticket: number, generation: number, kind: Kind): number {
    const { locks, tickets } = this.core;
    if (!(ticket > NONE && ticket < tickets.rows)) return NONE;
    const fn = functionIn(tickets.get(ticket, Ticket.Status));
    if (fn === NONE) return NONE;
    locks.lock(fn);
    const isLive =
      functionIn(tickets.get(ticket, Ticket.Status)) === fn &&
      tickets.get(ticket, Ticket.Generation) === generation &&
      tickets.get(ticket, Ticket.Kind) === kind;
    if (isLive) return fn;
    locks.unlock(fn);
    return NONE;
  }
}
