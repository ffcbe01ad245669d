import { type Errand, ErrandTask, type PeerMessage } from "@berth/api/router-peer";
import { Gate, Sharing } from "@berth/ledger";
import { type Logger, messageOf } from "@berth/server";
import type { FunctionRecord, PodRecord } from "../catalog/records.ts";
import { Borrower } from "./borrower.ts";
import { ErrandDesk } from "./errand-desk.ts";
import { Errands } from "./errands.ts";
import { Group } from "./group.ts";
import { Lender } from "./lender.ts";
import { applyCounts, CountReporter, forgetCounts } from "./owner-counts.ts";
import type { Books } from "./peer-pods.ts";
import type { LeaseStore, Link, LinkListener, Network, Time } from "./ports.ts";
import { lists, type Member, NO_VIEW, ownerOf, type View } from "./view.ts";

/** A worker may have seen the right to grant run out just before it was extended. */
const CLOCK_SLACK_MS = 100;

const MAIL_TURNS_MAX = 4;

export interface ReplicaOptions extends Books {
  readonly self: Omit<Member, "id">;
  readonly store: LeaseStore;
  readonly network: Network;
  readonly time: Time;
  readonly log: Logger;
  /** The pod must answer a probe before it takes work again. */
  readonly onUnverified: (pod: PodRecord) => void;
}

/**
 * One router among several. With each new view every function stops granting, every member tells every
 * other what it holds and wants, and a member grants its functions again once it has heard from all.
 */
export class Replica implements LinkListener {
  readonly errands: Errands;
  group: Group;
  /** Those that it grants. */
  readonly owned = new Set<FunctionRecord>();
  private readonly borrower: Borrower;
  private readonly lender: Lender;
  private readonly desk: ErrandDesk;
  private readonly reporter: CountReporter;
  private readonly newFunctions = new Set<FunctionRecord>();
  /** What the ledger is arranged for. It is NO_VIEW for a candidate, and unset when that must be done again. */
  private view: View | undefined;
  private hasHeardAll = false;
  private hasServed = false;
  private grantUntilMs = 0;
  private isStalled = false;
  private isLeaving = false;

  constructor(private readonly options: ReplicaOptions) {
    const { time } = options;
    this.borrower = new Borrower(options, time);
    this.lender = new Lender(options, time, (step) => this.run(step));
    this.desk = new ErrandDesk(options);
    this.reporter = new CountReporter(options);
    this.errands = new Errands({ group: () => this.group, time, serveHere: (errand) => this.serve(errand) });
    this.group = this.newGroup();
  }

  /** It stays ready through a change of view, since its requests only wait a little. */
  get isReady(): boolean {
    return this.hasServed && this.options.time.refresh() < this.group.grantUntilMs;
  }

  /** Call this every TICK_MS, once the functions are known. */
  tick(): void {
    if (this.group.isOver && !this.isLeaving) this.group = this.newGroup();
    this.isStalled = false;
    this.group.tick();
    this.run(() => this.desk.forgetEnded());
    this.run(() => this.reportCounts());
    this.review();
  }

  /** Call this when the ledger has mail for the broker. */
  onMail(): void {
    this.run(() => undefined);
  }

  /** A function has appeared, and is referred if it is shared. This may be called under its lock. */
  onFunction(fn: FunctionRecord): void {
    if (this.newFunctions.size === 0) this.options.time.after(0, () => this.review());
    this.newFunctions.add(fn);
  }

  knows(peer: string): boolean {
    return this.group.knows(peer);
  }

  onMessage(link: Link, { kind }: PeerMessage): void {
    const { time } = this.options;
    if (kind.case === "ping") this.group.onPing(link, kind.value);
    else if (kind.case === "pong") this.group.onPong(link, kind.value);
    else if (kind.case === "result") this.errands.onResult(kind.value);
    else if (kind.case === "errand") {
      const value = this.knows(link.peer) ? this.serve(kind.value) : undefined;
      link.send({ kind: { case: "result", value: { number: kind.value.number, value } } });
    } else if (this.isStalled) {
      link.close();
    } else if (kind.case === "changes" && kind.value.epoch === 0) {
      this.run(() => this.lender.apply(link, kind.value));
    } else if (kind.case === "changes") {
      if (kind.value.epoch !== this.view?.epoch || !lists(this.view, link.peer)) return;
      this.run(() => this.lender.restate(link, kind.value));
      this.reporter.startOver();
      this.review({ mustDispatch: true });
    } else if (kind.case === "answers") {
      // After a pause, these slots may have been written off. The next link restates what we really hold.
      if (time.refresh() >= this.grantUntilMs) link.close();
      else this.run(() => this.borrower.onAnswers(link, kind.value));
    } else if (kind.case === "counts" && this.borrower.isStatedOn(link)) {
      this.run(() => applyCounts(this.options, kind.value, time.refresh()));
    }
  }

  onClose(link: Link): void {
    this.run(() => this.lender.onClose(link));
  }

  /** Call this once the workers have stopped, and keep it ticking meanwhile. Returns whether the hand-over worked. */
  async leave(): Promise<boolean> {
    this.isLeaving = true;
    this.run(() => this.reportCounts());
    const bequests = this.desk.bequeath();
    if (bequests.length > 0) {
      const task = ErrandTask.INHERIT;
      // Without an heir it leaves as if it had crashed, which at least gives that work time to end.
      if (!(await this.errands.askInTurn({ task, bequests }).catch(() => false))) return false;
    }
    return this.group.retire();
  }

  private newGroup(): Group {
    const { network, self } = this.options;
    const id = network.identify(this);
    this.hasServed = false;
    return new Group({ ...this.options, self: { ...self, id }, onChange: () => this.review() });
  }

  private serve(errand: Errand): number | undefined {
    let value: number | undefined;
    this.run(() => {
      value = this.desk.serve(errand);
    });
    return value;
  }

  /** Takes a step in the ledger, and passes on all that has changed there. */
  private run(step: () => unknown): void {
    const { ledger, log, network, time } = this.options;
    if (this.isStalled) {
      ledger.collectChanges();
      return;
    }
    try {
      time.refresh();
      step();
      // Following mail may post more. The workers' can come without end, and must not hold back what is unsent.
      for (let turn = 0; turn < MAIL_TURNS_MAX && ledger.hasMail(); turn++) {
        const { tickets, recalled } = ledger.collectChanges();
        this.lender.revoke(recalled);
        this.lender.follow(tickets);
        this.borrower.follow(tickets);
      }
      this.lender.flush();
      this.borrower.flush();
      // The broker's mail to itself wakes nobody.
      if (ledger.hasMail()) ledger.ringAgain();
    } catch (error) {
      log.error(`the replicas will count their slots again: ${messageOf(error)}`);
      this.isStalled = true;
      this.view = undefined;
      this.limitGrants(0);
      network.closeLinks();
    }
  }

  /** Brings the ledger in line with the group. */
  private review({ mustDispatch = false } = {}): void {
    const { group } = this;
    const { ledger, time } = this.options;
    const view = group.isMember ? group.view : NO_VIEW;
    // A run of its own, so that a restatement includes the latest changes.
    this.run(() => view === this.view || this.begin(view));
    this.run(() => {
      const nowMs = time.refresh();
      const hadLapsed = this.grantUntilMs < nowMs + CLOCK_SLACK_MS;
      this.limitGrants(group.grantUntilMs);
      for (const fn of this.newFunctions) {
        forgetCounts(fn);
        if (this.hasHeardAll) this.openIfOwned(fn, view);
        this.newFunctions.delete(fn);
      }
      if (nowMs >= this.grantUntilMs || !group.isSettled(nowMs)) return;
      for (const { id } of group.peers) {
        const link = group.linkTo(id);
        if (link && group.sharesViewWith(id)) this.borrower.restate(id, link);
      }
      if (hadLapsed || mustDispatch) for (const { row } of this.owned) ledger.dispatch(row);
      if (!this.hasHeardAll && group.peers.every(({ id }) => this.lender.linkOf(id))) this.resume(view);
    });
  }

  private limitGrants(untilMs: number): void {
    this.grantUntilMs = untilMs;
    this.options.ledger.grantUntil(untilMs);
  }

  private sharedFunctions(): FunctionRecord[] {
    return [...this.options.catalog.functions.values()].filter(({ isShared }) => isShared);
  }

  private begin(view: View): void {
    const { ledger } = this.options;
    this.limitGrants(0);
    this.hasHeardAll = false;
    this.owned.clear();
    for (const { row } of this.sharedFunctions())
      ledger.edit(row, (editor) => editor.share(Sharing.Referred));
    if (this.view && view !== NO_VIEW) this.distrustLostWork(this.view, view);
    this.lender.clear();
    this.borrower.begin(view, this.group.id);
    this.view = view;
  }

  /** Nobody saw a lost member's jobs end, so the pods that may have them must answer a probe first. */
  private distrustLostWork(before: View, view: View): void {
    const { ledger, onUnverified } = this.options;
    const lost = before.members.filter(({ id }) => !lists(view, id) && !view.retired.includes(id));
    if (lost.length === 0) return;
    const isInherited = ({ qualifiedName }: FunctionRecord): boolean =>
      lost.includes(ownerOf(before, qualifiedName) as Member) &&
      ownerOf(view, qualifiedName)?.id === this.group.id;
    const pods = [
      ...lost.flatMap(({ id }) => this.lender.podsLentTo(id)),
      ...this.sharedFunctions().flatMap((fn) => (isInherited(fn) ? [...fn.pods.values()] : [])),
    ];
    for (const pod of pods.filter(({ fn }) => fn.spec.health.enabled)) {
      ledger.edit(pod.fn.row, (editor) => editor.changeGates(pod.row, { close: Gate.Unverified }));
      onUnverified(pod);
    }
  }

  private resume(view: View): void {
    const { catalog, log } = this.options;
    for (const fn of this.sharedFunctions()) this.openIfOwned(fn, view);
    this.hasHeardAll = this.hasServed = true;
    log.info({ replicas: view.members.length, owned: this.owned.size }, "sharing caps with the group");
    const unshared = catalog.list().filter(({ isShared }) => !isShared).length;
    if (view.members.length > 1 && unshared > 0)
      log.warn(
        { functions: unshared },
        "each replica gives the full cap to functions from a file or the API",
      );
  }

  private openIfOwned(fn: FunctionRecord, view: View): void {
    if (!fn.isShared || ownerOf(view, fn.qualifiedName)?.id !== this.group.id) return;
    // One that has only just appeared may have slots in use that are not counted yet.
    this.lender.onFunction(fn);
    forgetCounts(fn);
    this.options.ledger.open(fn.row);
    this.owned.add(fn);
  }

  private reportCounts(): void {
    const { catalog, time } = this.options;
    for (const fn of this.owned) if (!fn.isShared || catalog.atRow(fn.row) !== fn) this.owned.delete(fn);
    const { peers } = this.group;
    const functions = peers.length > 0 ? this.reporter.report(this.owned, time.refresh()) : [];
    if (functions.length === 0) return;
    for (const { id } of peers)
      this.lender.linkOf(id)?.send({ kind: { case: "counts", value: { functions } } });
  }
}
