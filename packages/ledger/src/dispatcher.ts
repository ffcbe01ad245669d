import { FunctionLocks } from "./function-locks.ts";
import { LatencyModel } from "./latency-model.ts";
import {
  brokerThreadOf,
  type Clock,
  Fn,
  Gate,
  hasSlot,
  Kind,
  NONE,
  Pod,
  PodReal,
  Sharing,
  State,
  Strategy,
  stateIn,
  statusOf,
  type Tables,
  ThreadReal,
  Ticket,
  TicketReal,
} from "./layout.ts";
import { MAIN_THREAD, Mail } from "./mail.ts";
import { gatesAfterFailure, Outcome } from "./pod-health.ts";
import { PodIndex } from "./pod-index.ts";
import { Relays } from "./relays.ts";
import { Rings } from "./rings.ts";
import { Sessions } from "./sessions.ts";
import type { Table } from "./table.ts";
import { TicketPool } from "./ticket-pool.ts";
import { WaitQueue } from "./wait-queue.ts";

export interface ThreadOptions {
  readonly clock: Clock;
  readonly random?: () => number;
  readonly lockNapsMax?: number;
  /** Runs something once the thread has sent what it is about to. */
  readonly afterSending?: (run: () => void) => void;
}

/** The rules that match tickets to pods, for one thread. Every method needs the function's lock. */
export class Dispatcher {
  readonly functions: Table<Fn>;
  readonly pods: Table<Pod>;
  readonly tickets: Table<Ticket>;
  readonly clock: Clock;
  readonly locks: FunctionLocks;
  readonly mail: Mail;
  readonly pool: TicketPool;
  readonly index: PodIndex;
  readonly queue: WaitQueue;
  readonly holds: Rings;
  readonly latency: LatencyModel;
  readonly sessions: Sessions;
  readonly relays: Relays;
  readonly broker: number;

  constructor(
    readonly tables: Tables,
    thread: number,
    { clock, random = Math.random, lockNapsMax, afterSending }: ThreadOptions,
  ) {
    this.functions = tables.functions;
    this.pods = tables.pods;
    this.tickets = tables.tickets;
    this.clock = clock;
    this.locks = new FunctionLocks(tables.functions, thread, lockNapsMax);
    this.broker = brokerThreadOf(tables.size);
    this.mail = new Mail(tables, thread, afterSending);
    this.pool = new TicketPool(tables, thread, random);
    this.index = new PodIndex(tables, random);
    this.queue = new WaitQueue(tables);
    this.holds = new Rings(tables.pods.words, tables.tickets.words);
    this.latency = new LatencyModel(tables);
    this.sessions = new Sessions(tables, clock);
    this.relays = new Relays(tables);
  }

  unlock(fn: number): void {
    this.locks.unlock(fn);
    if (this.mail.recipients !== 0) this.mail.ring();
  }

  /** Gives the ticket a slot on a pod that has room. The caller then sets the ticket's state. */
  claim(fn: number, pod: number, ticket: number): void {
    const { functions, tickets } = this;
    functions.set(fn, Fn.Grants, functions.get(fn, Fn.Grants) + 1);
    this.changeLoad(fn, pod, 1);
    tickets.setReal(ticket, TicketReal.GrantedAtMs, this.clock.nowMs);
    tickets.set(ticket, Ticket.Pod, pod);
    this.index.place(fn, pod);
    const session = tickets.get(ticket, Ticket.Session);
    if (session !== 0) this.sessions.noteUse(fn, session, pod);
  }

  /** Takes the ticket's slot back and returns its pod, which the caller offers once the ticket has its next state. */
  unclaim(fn: number, ticket: number, outcome: Outcome): number {
    const { functions, pods, tickets } = this;
    const pod = tickets.get(ticket, Ticket.Pod);
    if (functions.get(fn, Fn.Sharing) === Sharing.Referred) this.referRelease(ticket, outcome);
    this.changeLoad(fn, pod, -1);
    if (outcome === Outcome.Served && functions.get(fn, Fn.Strategy) !== Strategy.Predictive) {
      pods.set(pod, Pod.Failures, 0);
    } else if (outcome !== Outcome.Unknown) {
      this.judge(fn, ticket, outcome);
    }
    this.index.placeAfterRelease(fn, pod);
    return pod;
  }

  /** Frees a ticket in any state, and hands its slot on. */
  end(fn: number, ticket: number, outcome: Outcome): void {
    const state = stateIn(this.tickets.get(ticket, Ticket.Status));
    if (!hasSlot(state)) {
      this.refer(fn, ticket);
      if (state !== State.Dismissed) this.queue.remove(fn, ticket);
      this.pool.free(ticket);
      // The new head may be less patient than this one was.
      this.dispatch(fn);
      return;
    }
    const pod = this.unclaim(fn, ticket, state === State.Held ? outcome : Outcome.Unknown);
    if (this.tickets.get(ticket, Ticket.Kind) === Kind.Hold)
      this.holds.remove(this.pods.at(pod, Pod.Holds), ticket);
    if (this.functions.get(fn, Fn.Waiting) === 0) this.pool.free(ticket);
    else this.handOn(fn, ticket, state === State.Held && outcome === Outcome.Served);
  }

  /** Puts a ticket in the queue. */
  lineUp(fn: number, ticket: number, preferredPod: number): void {
    const { tickets } = this;
    tickets.set(ticket, Ticket.Stamp, 0);
    this.queue.add(fn, ticket, preferredPod);
    if (tickets.get(ticket, Ticket.Priority) >= this.functions.get(fn, Fn.Cleared)) this.recall(fn);
  }

  /** Has the broker revoke what it has cleared, if a change has made this pod unfit for relays. */
  recallIfUnfit(fn: number, pod: number): void {
    if (this.pods.get(pod, Pod.Load) !== 0 && !this.relays.isFit(pod)) this.recall(fn);
  }

  /** Serves the waiters after a pod may have gained room. */
  offer(fn: number, pod: number): void {
    const { queue, pods } = this;
    while (queue.headFor(pod) !== NONE && pods.get(pod, Pod.Place) !== 0 && this.mayGrant(fn)) {
      const general = queue.head(fn);
      const own = queue.headFor(pod);
      this.grant(fn, general !== NONE && queue.precedes(general, own) ? general : own, pod);
    }
    this.dispatch(fn);
  }

  /** Serves the waiters that take any pod. */
  dispatch(fn: number): void {
    for (let ticket = this.queue.head(fn); ticket !== NONE; ticket = this.queue.head(fn)) {
      const pod = this.index.best(fn);
      if (pod === NONE || !this.mayGrant(fn)) return;
      const isPatient = this.tickets.get(ticket, Ticket.Patient) !== 0;
      if (isPatient && this.latency.isWorthAvoiding(fn, pod, this.functions.get(fn, Fn.Waiting))) return;
      this.grant(fn, ticket, pod);
    }
  }

  mayGrant(fn: number): boolean {
    const sharing = this.functions.get(fn, Fn.Sharing);
    return sharing === Sharing.Fenced ? this.isInTerm() : sharing === Sharing.Alone;
  }

  /**
   * After a pause, the other replicas may have written this one's slots off. Each thread looks for itself,
   * since it may run before the main thread does.
   */
  private isInTerm(): boolean {
    return this.clock.nowMs < this.tables.threads.getReal(MAIN_THREAD, ThreadReal.GrantUntilMs);
  }

  /** Tells the broker that a live ticket is changing, if its function is referred. */
  refer(fn: number, ticket: number): void {
    if (this.functions.get(fn, Fn.Sharing) === Sharing.Referred) this.mailBroker(ticket);
  }

  /** The caller offers the pod afterwards. */
  setGates(fn: number, pod: number, gates: number): void {
    const { pods, queue } = this;
    if (gates !== pods.get(pod, Pod.Gates)) pods.setReal(pod, PodReal.ChangedAtMs, this.clock.nowMs);
    this.countPod(fn, pod, -1);
    pods.set(pod, Pod.Gates, gates);
    this.countPod(fn, pod, 1);
    this.index.place(fn, pod);
    this.recallIfUnfit(fn, pod);
    while (gates !== 0 && queue.headFor(pod) !== NONE) queue.widen(fn, queue.headFor(pod));
  }

  countPod(fn: number, pod: number, amount: number): void {
    const gates = this.pods.get(pod, Pod.Gates);
    if (gates & Gate.Draining) return;
    this.functions.add(fn, Fn.Listed, amount);
    if (gates & Gate.Ejected) this.functions.add(fn, Fn.Ejected, amount);
  }

  /** Tells the main thread of waiters that no pod will come back for. */
  reportDemand(fn: number): void {
    if (this.functions.get(fn, Fn.Listed) === 0 && this.functions.get(fn, Fn.Waiting) !== 0) {
      this.mail.post(MAIN_THREAD, this.pods.rows + fn);
    }
  }

  /** Sets a state that the ticket's thread reads without the lock, and sends it word. */
  announce(fn: number, ticket: number, state: State.Granted | State.Dismissed): void {
    Atomics.store(this.tickets.words, this.tickets.at(ticket, Ticket.Status), statusOf(fn, state));
    this.mailOwner(ticket);
  }

  mailOwner(ticket: number): void {
    const owner = this.pool.ownerOf(ticket);
    if (owner === this.broker) this.mailBroker(ticket);
    else this.mail.post(owner, ticket - this.pool.firstOf(owner));
  }

  /** Makes a held ticket one that ends by expiry. */
  keep(ticket: number, kind: Kind, ttlMs: number): void {
    const { tickets } = this;
    tickets.set(ticket, Ticket.TtlMs, ttlMs);
    tickets.setReal(ticket, TicketReal.ExpiresAtMs, this.clock.nowMs + ttlMs);
    tickets.set(ticket, Ticket.Kind, kind);
    if (kind === Kind.Hold)
      this.holds.append(this.pods.at(tickets.get(ticket, Ticket.Pod), Pod.Holds), ticket);
  }

  grant(fn: number, ticket: number, pod: number): void {
    this.queue.remove(fn, ticket);
    this.claim(fn, pod, ticket);
    this.announce(fn, ticket, State.Granted);
  }

  /** Takes a slot on this very pod, even past its cap, for work that has already begun. Returns its ticket, or none. */
  seat(fn: number, pod: number, kind: Kind, ttlMs: number): number {
    const ticket = this.pool.take();
    if (ticket === NONE) return NONE;
    const { functions, tickets } = this;
    functions.add(fn, Fn.Sequence, 1);
    tickets.set(ticket, Ticket.Sequence, functions.get(fn, Fn.Sequence));
    for (const field of [Ticket.Priority, Ticket.Bytes, Ticket.Session, Ticket.Stamp])
      tickets.set(ticket, field, 0);
    this.claim(fn, pod, ticket);
    this.recallIfUnfit(fn, pod);
    this.keep(ticket, kind, ttlMs);
    tickets.set(ticket, Ticket.Status, statusOf(fn, State.Held));
    this.refer(fn, ticket);
    return ticket;
  }

  /** Frees a ticket whose slot has been taken back, and finds that slot a waiter. */
  private handOn(fn: number, ticket: number, wasServed: boolean): void {
    const { queue, relays } = this;
    const pod = this.tickets.get(ticket, Ticket.Pod);
    const head = queue.head(fn);
    const hasRoom = this.pods.get(pod, Pod.Place) !== 0;
    // Before it is freed, when another thread may take its row.
    const isCleared = wasServed && relays.isCleared(fn, ticket) && this.isInTerm();
    this.pool.free(ticket);
    if (isCleared && hasRoom && relays.isCleared(fn, head) && queue.headFor(pod) === NONE) {
      this.mailBroker(head);
      relays.record(fn, ticket, head);
      this.grant(fn, head, pod);
      relays.clear(fn, head);
      this.mail.ringLast(this.broker);
      return;
    }
    // An owner's own slots stay with it on the same terms as a borrower's.
    if (!this.isOwn(head) && this.isOwn(ticket) && hasRoom && relays.isFit(pod) && this.mayGrant(fn)) {
      const own = queue.findAtFront(fn, this.isOwn);
      if (own !== NONE) this.grant(fn, own, pod);
    }
    this.offer(fn, pod);
  }

  /** Whether it is for a caller of this replica. */
  private readonly isOwn = (ticket: number): boolean => ticket < this.pool.firstOf(this.broker);

  private recall(fn: number): void {
    if (this.functions.get(fn, Fn.Cleared) === 0) return;
    this.mail.post(this.broker, fn);
    this.functions.set(fn, Fn.Cleared, 0);
  }

  private referRelease(ticket: number, outcome: Outcome): void {
    this.tickets.set(ticket, Ticket.LastOutcome, outcome);
    this.mailBroker(ticket);
  }

  /** The threads' tickets alternate, so that the few in use lie close together. */
  private mailBroker(ticket: number): void {
    const owner = this.pool.ownerOf(ticket);
    const place = (ticket - this.pool.firstOf(owner)) * (this.broker + 1) + owner;
    this.mail.post(this.broker, this.functions.rows + place);
  }

  private changeLoad(fn: number, pod: number, step: 1 | -1): void {
    const { functions, pods } = this;
    const load = pods.get(pod, Pod.Load);
    pods.set(pod, Pod.Load, load + step);
    functions.set(fn, Fn.Running, functions.get(fn, Fn.Running) + step);
    if (Math.max(load, load + step) === pods.get(pod, Pod.Cap)) {
      const crossings = step > 0 ? Fn.BecameBusy : Fn.BecameIdle;
      functions.set(fn, crossings, functions.get(fn, crossings) + 1);
    }
    pods.setReal(pod, PodReal.ChangedAtMs, this.clock.nowMs);
  }

  private judge(fn: number, ticket: number, outcome: Outcome): void {
    const { pods, tickets } = this;
    const pod = tickets.get(ticket, Ticket.Pod);
    const failed = outcome !== Outcome.Served;
    if (this.functions.get(fn, Fn.Strategy) === Strategy.Predictive && outcome !== Outcome.NotRun) {
      // A whole number, since passing a fraction allocates.
      const elapsedUs =
        Math.min(1000 * (this.clock.nowMs - tickets.getReal(ticket, TicketReal.GrantedAtMs)), 0x7fffffff) | 0;
      if (this.latency.observe(fn, pod, elapsedUs, failed)) this.mail.post(MAIN_THREAD, pod);
      this.recallIfUnfit(fn, pod);
    }
    if (!failed) pods.set(pod, Pod.Failures, 0);
    const closed = failed ? gatesAfterFailure(this.tables, pod, outcome) : 0;
    if (closed === 0) return;
    this.setGates(fn, pod, pods.get(pod, Pod.Gates) | closed);
    this.mail.post(MAIN_THREAD, pod);
  }
}
