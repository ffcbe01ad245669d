import { type SlotChanges, type SlotChanges_Change, SlotStep } from "@berth/api/router-peer";
import { Outcome, PRIORITY_MAX } from "@berth/ledger";
import type { FunctionRecord, PodRecord } from "../catalog/records.ts";
import { type Books, nameOfPodAt, type PodName, podNamed, sharedFunction } from "./peer-pods.ts";
import type { Link, Time } from "./ports.ts";

/** A function clears nothing for this long after a revocation, which bounds the rate of those. */
const CALM_MS = 250;

/** Another replica's request, in this ledger. */
interface Loan {
  readonly client: Client;
  readonly terms: SlotChanges_Change;
  readonly askedAtMs: number;
  /** 0 while its function is unknown here. */
  ticket: number;
  generation: number;
  /** Its function's row, while it has a ticket. */
  fn: number;
  /** When its borrower was last told that it may take a slot by relay. */
  clearedAtMs: number;
  /** The slot that its borrower has, or has been sent. */
  pod: PodName | undefined;
}

/** One borrower, since it last restated its needs. */
interface Client {
  readonly link: Link;
  readonly round: number;
  readonly loans: Map<number, Loan>;
  unsent: News | undefined;
}

interface News {
  readonly round: number;
  readonly answers: { slot: number; pod?: PodName; cleared?: boolean }[];
  readonly cleared: number[];
  readonly revoked: string[];
}

function newsFor(client: Client): News {
  client.unsent ??= { round: client.round, answers: [], cleared: [], revoked: [] };
  return client.unsent;
}

/** Queues other replicas' requests beside this one's own, for the functions that it owns. */
export class Lender {
  private readonly clients = new Map<string, Client>();
  private readonly byTicket = new Map<number, Loan>();
  /** By function, those that came before this replica's watch told of it. */
  private readonly early = new Map<string, Set<Loan>>();
  /** The rows of functions whose queues have moved since the last flush. */
  private moved = new Set<number>();
  /** By row. */
  private readonly calmFromMs = new Map<number, number>();

  constructor(
    private readonly books: Books,
    private readonly time: Time,
    /** Runs a later step as one of the replica's own. */
    private readonly guard: (step: () => void) => void,
  ) {}

  /** The link on which a borrower has restated its needs under this view. */
  linkOf(peer: string): Link | undefined {
    return this.clients.get(peer)?.link;
  }

  podsLentTo(peer: string): PodRecord[] {
    const loans = [...(this.clients.get(peer)?.loans.values() ?? [])];
    return loans.flatMap(
      ({ terms, pod }) => (pod && sharedFunction(this.books, terms.function)?.pods.get(pod.uid)) ?? [],
    );
  }

  /** Every shared function must be referred by now, or the freed slots would be granted. */
  clear(): void {
    for (const loan of this.byTicket.values()) this.end(loan);
    this.early.clear();
    this.clients.clear();
  }

  restate(link: Link, { round, changes }: SlotChanges): void {
    const old = this.clients.get(link.peer);
    if (old && old.round >= round) return;
    const client: Client = { link, round, loans: new Map(), unsent: undefined };
    const loans = changes.map((terms) => this.record(client, terms));
    if (old) this.endWaiters(old);
    // The new slots are counted before the old ones are freed, so that none looks free in between.
    for (const loan of loans) if (loan.pod) this.place(loan);
    for (const loan of old?.loans.values() ?? []) this.end(loan);
    this.clients.set(link.peer, client);
    for (const loan of loans) if (!loan.pod) this.place(loan);
  }

  apply(link: Link, { round, changes }: SlotChanges): void {
    const client = this.clients.get(link.peer);
    if (client?.round !== round) return;
    for (const change of changes) {
      const loan = client.loans.get(change.slot);
      if (change.step === SlotStep.WAIT || change.step === SlotStep.HOLD) {
        if (!loan) this.place(this.record(client, change), { isNew: true });
      } else if (loan && change.step === SlotStep.END) {
        this.end(loan, change.outcome);
      } else if (loan?.pod && change.step === SlotStep.RETRY) {
        loan.pod = undefined;
        loan.clearedAtMs = -Infinity;
        if (loan.ticket !== 0) this.books.ledger.retry(loan.ticket, change.outcome);
      } else if (loan?.pod && change.step === SlotStep.RELAY) {
        const heir = client.loans.get(change.heir);
        if (heir?.ticket && loan.ticket !== 0)
          this.books.ledger.countRelay(loan.fn, loan.ticket, heir.ticket);
        if (heir) this.end(heir);
      }
    }
  }

  /** Its slots stay taken, since its requests may well be running. */
  onClose(link: Link): void {
    const client = this.clients.get(link.peer);
    if (client?.link === link) this.endWaiters(client);
  }

  /** Call this before the function grants. */
  onFunction({ qualifiedName }: FunctionRecord): void {
    for (const loan of [...(this.early.get(qualifiedName) ?? [])]) {
      this.unpark(loan);
      this.place(loan);
    }
  }

  /** Passes on the answers among tickets that may have changed. */
  follow(tickets: readonly number[]): void {
    for (const ticket of tickets) {
      const loan = this.byTicket.get(ticket);
      if (loan) this.answer(loan);
    }
  }

  /** Stops the relays of the functions in these rows. */
  revoke(rows: readonly number[]): void {
    for (const row of rows) {
      const fn = this.books.catalog.atRow(row);
      if (!fn) continue;
      this.calmFromMs.set(row, this.time.refresh() + CALM_MS);
      for (const client of this.clients.values()) newsFor(client).revoked.push(fn.qualifiedName);
    }
  }

  flush(): void {
    for (const fn of this.moved) this.clearWaiters(fn);
    // Clearing an old Set would allocate in the old generation.
    if (this.moved.size > 0) this.moved = new Set();
    for (const client of this.clients.values()) {
      if (client.unsent) client.link.send({ kind: { case: "answers", value: client.unsent } });
      client.unsent = undefined;
    }
  }

  private isCalmSince(fn: number, timeMs: number): boolean {
    return timeMs >= (this.calmFromMs.get(fn) ?? 0);
  }

  private clearWaiters(fn: number): void {
    const nowMs = this.time.refresh();
    if (!this.isCalmSince(fn, nowMs)) return;
    this.books.ledger.vouchForWaiters(fn, (ticket) => {
      const loan = this.byTicket.get(ticket) as Loan;
      if (this.isCalmSince(fn, loan.clearedAtMs)) return;
      loan.clearedAtMs = nowMs;
      newsFor(loan.client).cleared.push(loan.terms.slot);
    });
  }

  private record(client: Client, terms: SlotChanges_Change): Loan {
    terms.priority = Math.min(terms.priority, PRIORITY_MAX);
    const askedAtMs = this.time.refresh() - terms.waitedMs;
    const loan = {
      client,
      terms,
      askedAtMs,
      ticket: 0,
      generation: 0,
      fn: 0,
      clearedAtMs: -Infinity,
      pod: terms.pod,
    };
    client.loans.set(terms.slot, loan);
    return loan;
  }

  /** Only a new waiter can find the queue full. The others had their place before the function came here. */
  private place(loan: Loan, { isNew = false } = {}): void {
    const { ledger } = this.books;
    const { terms, pod } = loan;
    const fn = sharedFunction(this.books, terms.function);
    if (!fn || !(fn.source || pod)) {
      this.park(loan);
      return;
    }
    const ticket = pod
      ? ledger.adopt(fn.row, podNamed(this.books, fn, pod).row)
      : isNew && ledger.mayGrant(fn.row)
        ? this.acquire(fn, terms)
        : ledger.readmit(fn.row, terms, loan.askedAtMs);
    if (ticket <= 0) {
      if (pod) throw new Error("other replicas hold more slots than this one can count");
      loan.client.loans.delete(terms.slot);
      newsFor(loan.client).answers.push({ slot: terms.slot });
      return;
    }
    loan.ticket = ticket;
    loan.fn = fn.row;
    loan.generation = ledger.generationOf(ticket);
    this.byTicket.set(ticket, loan);
    this.answer(loan);
    if (!loan.pod) this.limitPatience(loan, fn);
  }

  private acquire({ row }: FunctionRecord, { priority, bytes, session }: SlotChanges_Change): number {
    const { catalog, ledger } = this.books;
    const fnGeneration = catalog.ledger.functionCounts(row).generation;
    return ledger.acquire({ fn: row, fnGeneration, priority, bytes, session, keyHigh: 0, keyLow: 0 });
  }

  /** Holding out for a better pod must leave time to use a worse one. */
  private limitPatience(loan: Loan, { spec }: FunctionRecord): void {
    const { ledger } = this.books;
    const patienceMs = ledger.patienceMs(loan.ticket);
    if (patienceMs === 0) return;
    this.time.after(Math.min(patienceMs, spec.queue.timeout / 2), () =>
      this.guard(() => loan.ticket !== 0 && !loan.pod && ledger.insist(loan.ticket)),
    );
  }

  private answer(loan: Loan): void {
    const { ledger } = this.books;
    const row = ledger.answerOf(loan.ticket);
    this.moved.add(loan.fn);
    if (row === undefined) {
      // The function was removed. Its borrower will see that for itself, unless the function comes back first.
      this.dropTicket(loan);
      this.park(loan);
      const fn = sharedFunction(this.books, loan.terms.function);
      if (fn?.source) this.onFunction(fn);
    } else if (row !== 0 && !loan.pod) {
      loan.pod = nameOfPodAt(this.books, row);
      const cleared =
        this.isCalmSince(loan.fn, this.time.refresh()) && ledger.vouchForSlot(loan.fn, loan.ticket);
      newsFor(loan.client).answers.push({ slot: loan.terms.slot, pod: loan.pod, cleared });
    }
  }

  private end(loan: Loan, outcome: Outcome = Outcome.Unknown): void {
    if (loan.ticket === 0) this.unpark(loan);
    else this.books.ledger.release(loan.ticket, loan.generation, outcome);
    this.dropTicket(loan);
    loan.client.loans.delete(loan.terms.slot);
  }

  private endWaiters({ loans }: Client): void {
    for (const loan of loans.values()) if (!loan.pod) this.end(loan);
  }

  private dropTicket(loan: Loan): void {
    if (this.byTicket.delete(loan.ticket)) this.moved.add(loan.fn);
    loan.ticket = 0;
  }

  private park(loan: Loan): void {
    const name = loan.terms.function;
    this.early.getOrInsertComputed(name, () => new Set()).add(loan);
  }

  private unpark(loan: Loan): void {
    const loans = this.early.get(loan.terms.function);
    if (loans?.delete(loan) && loans.size === 0) this.early.delete(loan.terms.function);
  }
}
