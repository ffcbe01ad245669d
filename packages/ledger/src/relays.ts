import { Fn, NONE, Pod, PodReal, type Tables, Ticket } from "./layout.ts";
import type { Table } from "./table.ts";

/**
 * Lets a borrowed slot go straight from one request to the next, which spares its pod the wait for a
 * round trip to the owner. The owner must have cleared both the slot and the waiter. Each then bears the
 * function's stamp, so dropping that stamp revokes them all. Every method needs the function's lock.
 */
export class Relays {
  private readonly functions: Table<Fn>;
  private readonly pods: Table<Pod>;
  private readonly tickets: Table<Ticket>;
  /** Only the broker gives stamps, and never the same one twice. */
  private lastStamp = 0;

  constructor(tables: Tables) {
    this.functions = tables.functions;
    this.pods = tables.pods;
    this.tickets = tables.tickets;
  }

  clear(fn: number, ticket: number): void {
    const { functions } = this;
    if (functions.get(fn, Fn.Stamp) === 0) {
      this.lastStamp = (this.lastStamp % 0x7fffffff) + 1;
      functions.set(fn, Fn.Stamp, this.lastStamp);
    }
    this.tickets.set(ticket, Ticket.Stamp, functions.get(fn, Fn.Stamp));
  }

  revoke(fn: number): void {
    this.functions.set(fn, Fn.Stamp, 0);
  }

  isCleared(fn: number, ticket: number): boolean {
    const stamp = this.functions.get(fn, Fn.Stamp);
    return stamp !== 0 && stamp === this.tickets.get(ticket, Ticket.Stamp);
  }

  /** Whether the owner would hand a slot of this pod to the next waiter without a second thought. */
  isFit(pod: number): boolean {
    const { pods } = this;
    return (
      pods.get(pod, Pod.Gates) === 0 &&
      pods.get(pod, Pod.Load) <= pods.get(pod, Pod.Limit) &&
      pods.getReal(pod, PodReal.Slowness) <= 1
    );
  }

  /** Notes a relay for the broker. The last write adds it, so a thread that dies leaves the list whole. */
  record(fn: number, giver: number, heir: number): void {
    const { functions, tickets } = this;
    tickets.set(heir, Ticket.Stamp, 0);
    tickets.set(heir, Ticket.Giver, giver);
    tickets.set(heir, Ticket.EarlierHeir, functions.get(fn, Fn.LastHeir));
    functions.set(fn, Fn.LastHeir, heir);
  }

  /** The tickets that have got a slot by relay since the broker last took them, oldest first. */
  heirs(fn: number): number[] {
    const heirs: number[] = [];
    for (let heir = this.functions.get(fn, Fn.LastHeir); heir !== NONE;) {
      heirs.push(heir);
      heir = this.tickets.get(heir, Ticket.EarlierHeir);
    }
    return heirs.reverse();
  }

  take(fn: number, report: (giver: number, heir: number) => void): void {
    if (this.functions.get(fn, Fn.LastHeir) === NONE) return;
    for (const heir of this.heirs(fn)) report(this.tickets.get(heir, Ticket.Giver), heir);
    this.functions.set(fn, Fn.LastHeir, NONE);
  }
}
