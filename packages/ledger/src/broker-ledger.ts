import type { ThreadOptions } from "./dispatcher.ts";
import { FunctionEditor } from "./function-editor.ts";
import {
  brokerThreadOf,
  Fn,
  functionIn,
  hasSlot,
  Kind,
  type LedgerMemory,
  NONE,
  Sharing,
  State,
  stateIn,
  statusOf,
  Thread,
  ThreadReal,
  Ticket,
  TicketReal,
} from "./layout.ts";
import { MAIN_THREAD } from "./mail.ts";
import { PRIORITY_MAX } from "./names.ts";
import { Outcome } from "./pod-health.ts";
import { type TicketId, WorkerLedger } from "./worker-ledger.ts";

/** About a quarter of a second. */
const LOCK_NAPS_MAX = 2000;

const TERMS = [Ticket.Sequence, Ticket.Priority, Ticket.Bytes, Ticket.Session];

/** What a waiter asks for, in a form that means the same in another replica's ledger. */
export interface WaiterTerms {
  readonly priority: number;
  readonly bytes: number;
  readonly session: number;
}

/** A live ticket at one moment. */
export interface TicketView extends TicketId, WaiterTerms {
  readonly fn: number;
  /** 0 while it waits. */
  readonly pod: number;
  readonly kind: Kind;
  readonly sequence: number;
  readonly askedAtMs: number;
  readonly ttlMs: number;
}

/**
 * The main thread's way to lend this ledger's slots to other replicas, and to fill its waiters with theirs.
 * For a borrower it waits like a worker, with tickets of its own.
 *
 * A call throws if a lock stays taken, since only this same thread can clean up after a dead holder. The
 * caller must then begin again from `liveTickets`.
 */
export class BrokerLedger extends WorkerLedger {
  private readonly editor: FunctionEditor;

  constructor(memory: LedgerMemory, options: ThreadOptions) {
    super(memory, brokerThreadOf(memory), { ...options, lockNapsMax: LOCK_NAPS_MAX });
    this.editor = new FunctionEditor(this.core);
  }

  edit<Result>(fn: number, change: (editor: FunctionEditor) => Result): Result {
    this.core.locks.lock(fn);
    try {
      this.editor.fn = fn;
      return change(this.editor);
    } finally {
      this.core.unlock(fn);
    }
  }

  /** Bounds the time in which fenced functions grant. */
  grantUntil(timeMs: number): void {
    this.core.tables.threads.setReal(MAIN_THREAD, ThreadReal.GrantUntilMs, timeMs);
  }

  mayGrant(fn: number): boolean {
    return this.core.mayGrant(fn);
  }

  /** Lets a function grant. Its waiters may come from several queues, so they first line up by age. */
  open(fn: number): void {
    const { core } = this;
    const { queue, tickets } = core;
    const askedAtMs = (ticket: number): number => tickets.getReal(ticket, TicketReal.AskedAtMs);
    this.edit(fn, (editor) => {
      const waiters: number[] = [];
      for (let ticket = queue.head(fn); ticket !== NONE; ticket = queue.head(fn)) {
        queue.remove(fn, ticket);
        waiters.push(ticket);
      }
      for (const ticket of waiters.sort((a, b) => askedAtMs(a) - askedAtMs(b))) this.append(fn, ticket);
      editor.share(Sharing.Fenced);
      core.dispatch(fn);
      core.reportDemand(fn);
    });
  }

  /** Serves the waiters that came while the right to grant had lapsed, or that `readmit` added. */
  dispatch(fn: number): void {
    if (this.core.functions.get(fn, Fn.Waiting) !== 0) this.edit(fn, () => this.core.dispatch(fn));
  }

  /** Queues a waiter that another queue had already accepted, whatever the limits. Returns its ticket, or 0. */
  readmit(fn: number, terms: WaiterTerms, askedAtMs: number): number {
    const { pool, tickets } = this.core;
    return this.edit(fn, () => {
      const ticket = pool.take();
      if (ticket === NONE) return NONE;
      tickets.set(ticket, Ticket.Priority, terms.priority);
      tickets.set(ticket, Ticket.Bytes, terms.bytes);
      tickets.set(ticket, Ticket.Session, terms.session);
      tickets.set(ticket, Ticket.Patient, 0);
      tickets.setReal(ticket, TicketReal.AskedAtMs, askedAtMs);
      this.append(fn, ticket);
      return ticket;
    });
  }

  /** Counts work that began under another ledger, even past the pod's cap. Returns its ticket, or 0. */
  adopt(fn: number, pod: number, { kind = Kind.Request, ttlMs = 0 } = {}): number {
    return this.edit(fn, () => this.core.seat(fn, pod, kind, ttlMs));
  }

  /** Gives a waiter the slot that its function's owner chose. Returns false if it no longer waits. */
  award(waiter: TicketId, pod: number, isCleared: boolean): boolean {
    const { core } = this;
    return this.changeWaiter(waiter, (fn) => {
      core.grant(fn, waiter.ticket, pod);
      if (isCleared) core.relays.clear(fn, waiter.ticket);
      else core.tickets.set(waiter.ticket, Ticket.Stamp, 0);
    });
  }

  /** Lets a waiter take a cleared slot by relay. */
  clearWaiter(waiter: TicketId): void {
    this.changeWaiter(waiter, (fn) => this.core.relays.clear(fn, waiter.ticket));
  }

  revokeClearances(fn: number): void {
    this.edit(fn, () => this.core.relays.revoke(fn));
  }

  /**
   * What has become of a ticket: its pod, 0 while it waits, or undefined if it has ended. It first reports the
   * function's relays up to that same moment, without which a slot that is in use might look free.
   */
  trace(
    { ticket, generation, fn }: TicketView,
    onRelay: (giver: number, heir: number) => void,
  ): number | undefined {
    return this.edit(fn, () => {
      this.core.relays.take(fn, onRelay);
      const state = stateIn(this.core.tickets.get(ticket, Ticket.Status));
      if (state === State.Dismissed || state === State.Free || this.generationOf(ticket) !== generation)
        return undefined;
      return hasSlot(state) ? this.podOf(ticket) : NONE;
    });
  }

  /** Whether a lent slot may be relayed. If so, mail for its function follows once that is no longer true. */
  vouchForSlot(fn: number, ticket: number): boolean {
    return this.edit(fn, () => this.core.relays.isFit(this.podOf(ticket)) && this.vouch(fn, PRIORITY_MAX));
  }

  /** Reports the lent waiters at the front of the queue. Mail for their function follows once another outranks them. */
  vouchForWaiters(fn: number, report: (ticket: number) => void): void {
    const { functions, queue, tickets } = this.core;
    if (functions.get(fn, Fn.Waiting) === 0 || !this.mayGrant(fn)) return;
    this.edit(fn, () =>
      queue.findAtFront(fn, (ticket) => {
        if (this.isLent(ticket) && tickets.get(ticket, Ticket.Session) === 0) {
          this.vouch(fn, tickets.get(ticket, Ticket.Priority));
          report(ticket);
        }
        return false;
      }),
    );
  }

  /** Counts a relay: the lent ticket keeps its slot, for the heir's job. The caller then ends the heir's own ticket. */
  countRelay(fn: number, ticket: number, heir: number): void {
    const { core } = this;
    const { functions, tickets } = core;
    this.edit(fn, () => {
      const pod = core.unclaim(fn, ticket, Outcome.Served);
      for (const field of TERMS) tickets.set(ticket, field, tickets.get(heir, field));
      core.claim(fn, pod, ticket);
      core.recallIfUnfit(fn, pod);
      // A slot that was granted meanwhile goes unused.
      if (hasSlot(stateIn(tickets.get(heir, Ticket.Status)))) functions.add(fn, Fn.Grants, -1);
    });
  }

  turnAway({ ticket, generation }: TicketId): void {
    const { core } = this;
    this.changeWaiter({ ticket, generation }, (fn) => {
      core.queue.remove(fn, ticket);
      core.tickets.set(ticket, Ticket.TurnedAway, generation + 1);
      core.announce(fn, ticket, State.Dismissed);
    });
  }

  /** Whether it stands for another replica's request. */
  isLent(ticket: number): boolean {
    const { broker, pool, tickets } = this.core;
    return pool.ownerOf(ticket) === broker && tickets.get(ticket, Ticket.Kind) === Kind.Request;
  }

  /** Collects a lent ticket's answer: its pod, 0 while it waits, or undefined if it was dismissed and has ended. */
  answerOf(ticket: number): number | undefined {
    const { pool, tickets } = this.core;
    const status = Atomics.load(tickets.words, tickets.at(ticket, Ticket.Status));
    if (stateIn(status) === State.Dismissed) return void pool.free(ticket);
    if (stateIn(status) === State.Granted)
      tickets.set(ticket, Ticket.Status, statusOf(functionIn(status), State.Held));
    return this.isHeld(ticket) ? this.podOf(ticket) : NONE;
  }

  /**
   * The lent tickets that have an answer and the tickets of referred functions that have changed, and the
   * functions for which it can no longer vouch.
   */
  collectChanges(): { tickets: number[]; recalled: number[] } {
    const { broker, functions, mail, pool } = this.core;
    const threads = broker + 1;
    const changes = { tickets: [] as number[], recalled: [] as number[] };
    if (!mail.answerDoorbell()) return changes;
    // Only now, or a ticket that is newer than the limit could ring unheard.
    let used = 0;
    for (let thread = 0; thread < threads; thread++) used = Math.max(used, pool.usedBy(thread));
    mail.read(functions.rows + threads * used, (item) => {
      const place = item - functions.rows;
      if (place < 0) changes.recalled.push(item);
      else changes.tickets.push(pool.firstOf(place % threads) + Math.floor(place / threads));
    });
    return changes;
  }

  /** Ends a wait for mail that has already come. */
  ringAgain(): void {
    const { broker, tables } = this.core;
    Atomics.notify(tables.threads.words, tables.threads.at(broker, Thread.Doorbell));
  }

  /** Undefined unless the ticket waits or has a slot. */
  inspect(ticket: number): TicketView | undefined {
    const { tickets } = this.core;
    const fn = functionIn(Atomics.load(tickets.words, tickets.at(ticket, Ticket.Status)));
    if (fn === NONE) return undefined;
    return this.edit(fn, () => {
      const status = tickets.get(ticket, Ticket.Status);
      const state = stateIn(status);
      if (functionIn(status) !== fn || state === State.Dismissed) return undefined;
      return {
        ticket,
        fn,
        generation: this.generationOf(ticket),
        pod: hasSlot(state) ? this.podOf(ticket) : NONE,
        kind: tickets.get(ticket, Ticket.Kind),
        sequence: tickets.get(ticket, Ticket.Sequence),
        priority: tickets.get(ticket, Ticket.Priority),
        bytes: tickets.get(ticket, Ticket.Bytes),
        session: tickets.get(ticket, Ticket.Session),
        askedAtMs: tickets.getReal(ticket, TicketReal.AskedAtMs),
        ttlMs: tickets.get(ticket, Ticket.TtlMs),
      };
    });
  }

  lastOutcomeOf(ticket: number): Outcome {
    return this.core.tickets.get(ticket, Ticket.LastOutcome);
  }

  /** Every thread's, apart from the lent ones. */
  liveTickets(): number[] {
    const live: number[] = [];
    for (let thread = 0; thread <= this.core.broker; thread++)
      this.core.pool.forEachLive(thread, (ticket) => this.isLent(ticket) || live.push(ticket));
    return live;
  }

  private append(fn: number, ticket: number): void {
    const { functions, tickets } = this.core;
    functions.add(fn, Fn.Sequence, 1);
    tickets.set(ticket, Ticket.Sequence, functions.get(fn, Fn.Sequence));
    this.core.lineUp(fn, ticket, NONE);
  }

  private vouch(fn: number, priority: number): true {
    const { functions } = this.core;
    functions.set(fn, Fn.Cleared, Math.min(functions.get(fn, Fn.Cleared) || Infinity, priority + 1));
    return true;
  }

  private changeWaiter({ ticket, generation }: TicketId, change: (fn: number) => void): boolean {
    const { core } = this;
    const fn = this.lockIfLive(ticket, generation, Kind.Request);
    if (fn === NONE) return false;
    const state = stateIn(core.tickets.get(ticket, Ticket.Status));
    // An heir may already wait again, for another slot than the one that its owner has in mind.
    const isWaiting =
      (state === State.Waiting || state === State.Preferring) && !core.relays.heirs(fn).includes(ticket);
    if (isWaiting) change(fn);
    core.unlock(fn);
    return isWaiting;
  }
}
