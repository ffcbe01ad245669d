import { type SlotAnswers, type SlotChanges_ChangeSchema, SlotStep } from "@berth/api/router-peer";
import { Outcome } from "@berth/ledger";
import type { TicketView } from "@berth/ledger/broker";
import type { MessageInitShape } from "@bufbuild/protobuf";
import type { FunctionRecord } from "../catalog/records.ts";
import { type Books, nameOfPodAt, podNamed, sharedFunction } from "./peer-pods.ts";
import type { Link, Time } from "./ports.ts";
import { ownerOf, type View } from "./view.ts";

type Change = MessageInitShape<typeof SlotChanges_ChangeSchema>;

/** A local ticket as its function's owner knows it. */
interface Claim {
  slot: number;
  readonly account: Account;
  readonly fn: FunctionRecord;
  readonly terms: TicketView;
  /** 0 while it waits. */
  pod: number;
}

/** Our dealings with one owner. */
interface Account {
  readonly claims: Map<number, Claim>;
  /** Where they were last restated. Changes go nowhere else. */
  link: Link | undefined;
  round: number;
  unsent: Change[];
}

/**
 * Fills this replica's waiters with slots from their functions' owners. Requests, leases and holds stay
 * in the local ledger throughout, so they outlive any owner, and the workers need not know of replicas.
 */
export class Borrower {
  private accounts = new Map<string, Account>();
  private accountByFunction = new WeakMap<FunctionRecord, Account | undefined>();
  private readonly byTicket = new Map<number, Claim>();
  private view: View | undefined;
  private lastSlot = 0;
  private lastRound = 0;

  constructor(
    private readonly books: Books,
    private readonly time: Time,
  ) {}

  /** Every shared function must be referred by now, so that no ticket changes unheard. */
  begin(view: View | undefined, self: string): void {
    const owners = view?.members.filter(({ id }) => id !== self) ?? [];
    // Relays that are not yet reported must not pass for those of the claims to come.
    for (const { terms } of this.byTicket.values()) this.books.ledger.trace(terms, () => undefined);
    this.view = view;
    this.accounts = new Map(
      owners.map(({ id }) => [id, { claims: new Map(), link: undefined, round: 0, unsent: [] }]),
    );
    this.accountByFunction = new WeakMap();
    this.byTicket.clear();
    this.follow(this.books.ledger.liveTickets());
  }

  /** Compares tickets that may have changed with what their owners were told. */
  follow(tickets: readonly number[]): void {
    if (this.accounts.size === 0) return;
    const { ledger } = this.books;
    const fresh: TicketView[] = [];
    for (const ticket of tickets) {
      const claim = this.byTicket.get(ticket);
      if (claim && this.update(claim)) continue;
      const terms = ledger.isLent(ticket) ? undefined : ledger.inspect(ticket);
      if (terms) fresh.push(terms);
    }
    // Mail keeps no order. The subtraction wraps as the sequence does.
    for (const terms of fresh.sort((a, b) => a.fn - b.fn || (a.sequence - b.sequence) | 0)) this.add(terms);
  }

  /** Tells an owner all that we hold and want, unless it has heard on this link. */
  restate(owner: string, link: Link): void {
    const account = this.accounts.get(owner);
    if (!account || account.link === link) return;
    // The last link may have lost a revocation.
    for (const fn of new Set(account.claims.values().map(({ terms }) => terms.fn)))
      this.books.ledger.revokeClearances(fn);
    Object.assign(account, { link, round: ++this.lastRound, unsent: [] });
    const changes = [...account.claims.values()].map((claim) => this.describe(claim));
    link.send({
      kind: { case: "changes", value: { round: account.round, epoch: this.view?.epoch, changes } },
    });
  }

  isStatedOn(link: Link): boolean {
    return this.accounts.get(link.peer)?.link === link;
  }

  onAnswers(link: Link, { round, answers, cleared, revoked }: SlotAnswers): void {
    const { ledger } = this.books;
    const account = this.accounts.get(link.peer);
    if (account?.round !== round) return;
    for (const slot of cleared) {
      const claim = account.claims.get(slot);
      if (claim?.pod === 0) ledger.clearWaiter(claim.terms);
    }
    for (const { slot, pod, cleared: isCleared } of answers) {
      const claim = account.claims.get(slot);
      if (!claim) continue;
      if (!pod) {
        ledger.turnAway(claim.terms);
        this.forget(claim);
        continue;
      }
      // If the waiter has left, its mail is on the way and will end the slot.
      const { row } = podNamed(this.books, claim.fn, pod);
      if (ledger.award(claim.terms, row, isCleared)) claim.pod = row;
    }
    for (const name of revoked) {
      const fn = sharedFunction(this.books, name);
      if (fn) ledger.revokeClearances(fn.row);
    }
  }

  flush(): void {
    for (const account of this.accounts.values()) {
      if (account.unsent.length === 0) continue;
      account.link?.send({
        kind: { case: "changes", value: { round: account.round, changes: account.unsent } },
      });
      account.unsent = [];
    }
  }

  private accountOf(fn: FunctionRecord): Account | undefined {
    if (!this.accountByFunction.has(fn)) {
      const owner = ownerOf(this.view as View, fn.qualifiedName);
      this.accountByFunction.set(fn, owner && this.accounts.get(owner.id));
    }
    return this.accountByFunction.get(fn);
  }

  private add(terms: TicketView): void {
    const fn = this.books.catalog.atRow(terms.fn);
    const account = fn?.isShared ? this.accountOf(fn) : undefined;
    if (!fn || !account) return;
    do this.lastSlot = (this.lastSlot + 1) & 0x3fffffff;
    while (account.claims.has(this.lastSlot));
    const claim = { slot: this.lastSlot, account, fn, terms, pod: terms.pod };
    account.claims.set(claim.slot, claim);
    this.byTicket.set(terms.ticket, claim);
    account.unsent.push(this.describe(claim));
  }

  /** Returns whether its ticket is still live. */
  private update(claim: Claim): boolean {
    const pod = this.books.ledger.trace(claim.terms, this.onRelay);
    if (pod === 0 && claim.pod !== 0) this.giveBack(claim, SlotStep.RETRY);
    if (pod !== undefined) return true;
    // Unless it has relayed its slot.
    if (this.byTicket.has(claim.terms.ticket)) {
      this.giveBack(claim, SlotStep.END);
      this.forget(claim);
    }
    return false;
  }

  /** The heir takes the giver's number, so an answer that is on its way to the heir's own finds nobody. */
  private readonly onRelay = (giverTicket: number, heirTicket: number): void => {
    const giver = this.byTicket.get(giverTicket) as Claim;
    const heir = this.byTicket.get(heirTicket) as Claim;
    const { account, slot, pod } = giver;
    account.unsent.push({ slot, step: SlotStep.RELAY, heir: heir.slot });
    this.forget(giver);
    account.claims.delete(heir.slot);
    heir.slot = slot;
    heir.pod = pod;
    account.claims.set(slot, heir);
  };

  private giveBack(claim: Claim, step: SlotStep): void {
    const outcome = claim.pod === 0 ? Outcome.Unknown : this.books.ledger.lastOutcomeOf(claim.terms.ticket);
    claim.pod = 0;
    claim.account.unsent.push({ slot: claim.slot, step, outcome });
  }

  private forget({ account, slot, terms }: Claim): void {
    account.claims.delete(slot);
    this.byTicket.delete(terms.ticket);
  }

  private describe({ slot, fn, terms, pod }: Claim): Change {
    const name = fn.qualifiedName;
    if (pod !== 0) return { slot, step: SlotStep.HOLD, function: name, pod: nameOfPodAt(this.books, pod) };
    const { priority, bytes, session, askedAtMs } = terms;
    const waitedMs = this.time.refresh() - askedAtMs;
    return { slot, step: SlotStep.WAIT, function: name, priority, bytes, session, waitedMs };
  }
}
