import { Fn, NONE, Pod, State, stateIn, statusOf, type Tables, Ticket, TicketReal } from "./layout.ts";
import { Rings } from "./rings.ts";
import type { Table } from "./table.ts";

/** A queue's front: the waiters that came at most this long after its head. The count bounds a search of them. */
const FRONT_MS = 15;
const FRONT_COUNT_MAX = 32;

/** Each function's waiters: a lane per priority, and beside each pod those that want only that pod. */
export class WaitQueue {
  private readonly functions: Table<Fn>;
  private readonly pods: Table<Pod>;
  private readonly tickets: Table<Ticket>;
  private readonly lanes: Rings;
  private readonly byPod: Rings;

  constructor({ functions, pods, tickets }: Tables) {
    this.functions = functions;
    this.pods = pods;
    this.tickets = tickets;
    this.lanes = new Rings(functions.words, tickets.words);
    this.byPod = new Rings(pods.words, tickets.words);
  }

  precedes(a: number, b: number): boolean {
    const { tickets } = this;
    const lead = tickets.get(a, Ticket.Priority) - tickets.get(b, Ticket.Priority);
    // The subtraction wraps as the sequence does.
    return lead === 0
      ? ((tickets.get(a, Ticket.Sequence) - tickets.get(b, Ticket.Sequence)) | 0) < 0
      : lead > 0;
  }

  /** The next waiter that takes any pod, or none. */
  head(fn: number): number {
    const mask = this.functions.get(fn, Fn.LaneMask);
    return mask === 0 ? NONE : this.lanes.first(this.functions.at(fn, Fn.Lanes + 31 - Math.clz32(mask)));
  }

  /** The first at the front that passes `select`. Between replicas, these may be served in any order. */
  findAtFront(fn: number, select: (ticket: number) => boolean): number {
    const { tickets } = this;
    const head = this.head(fn);
    // Those that want one pod are in no lane, and may be older.
    if (head === NONE || this.functions.get(fn, Fn.Preferring) !== 0) return NONE;
    const untilMs = tickets.getReal(head, TicketReal.AskedAtMs) + FRONT_MS;
    for (let ticket = head, count = 0; count < FRONT_COUNT_MAX; count++) {
      if (select(ticket)) return ticket;
      ticket = tickets.get(ticket, Ticket.Next);
      if (ticket === head || tickets.getReal(ticket, TicketReal.AskedAtMs) > untilMs) break;
    }
    return NONE;
  }

  headFor(pod: number): number {
    return this.pods.get(pod, Pod.Preferring);
  }

  /** Puts a ticket at the place that its priority and age give it. */
  add(fn: number, ticket: number, preferredPod: number): void {
    const { functions, tickets } = this;
    if (preferredPod === NONE) {
      const priority = tickets.get(ticket, Ticket.Priority);
      this.lanes.insert(functions.at(fn, Fn.Lanes + priority), ticket, this);
      functions.set(fn, Fn.LaneMask, functions.get(fn, Fn.LaneMask) | (1 << priority));
    } else {
      tickets.set(ticket, Ticket.Pod, preferredPod);
      this.byPod.insert(this.pods.at(preferredPod, Pod.Preferring), ticket, this);
      functions.add(fn, Fn.Preferring, 1);
    }
    functions.add(fn, Fn.Waiting, 1);
    functions.add(fn, Fn.WaitingBytes, tickets.get(ticket, Ticket.Bytes));
    tickets.set(
      ticket,
      Ticket.Status,
      statusOf(fn, preferredPod === NONE ? State.Waiting : State.Preferring),
    );
  }

  /** The caller gives the ticket its next state. */
  remove(fn: number, ticket: number): void {
    const { functions, tickets } = this;
    const priority = tickets.get(ticket, Ticket.Priority);
    if (stateIn(tickets.get(ticket, Ticket.Status)) === State.Preferring) {
      this.byPod.remove(this.pods.at(tickets.get(ticket, Ticket.Pod), Pod.Preferring), ticket);
      functions.add(fn, Fn.Preferring, -1);
    } else if (this.lanes.remove(functions.at(fn, Fn.Lanes + priority), ticket)) {
      functions.set(fn, Fn.LaneMask, functions.get(fn, Fn.LaneMask) & ~(1 << priority));
    }
    functions.add(fn, Fn.Waiting, -1);
    functions.add(fn, Fn.WaitingBytes, -tickets.get(ticket, Ticket.Bytes));
  }

  /** Lets a ticket that wanted one pod take any, keeping its place. */
  widen(fn: number, ticket: number): void {
    this.remove(fn, ticket);
    this.add(fn, ticket, NONE);
  }

  /** Empties the function's lanes, whatever state they were left in. */
  reset(fn: number): void {
    for (const field of [Fn.Waiting, Fn.WaitingBytes, Fn.Preferring, Fn.LaneMask])
      this.functions.set(fn, field, 0);
    this.functions.clearFrom(fn, Fn.Lanes);
  }
}
