import type { Dispatcher } from "./dispatcher.ts";
import { Labels } from "./labels.ts";
import { Fn, Gate, Kind, NO_CAP, NONE, Pod, PodReal, type Sharing, State, Strategy } from "./layout.ts";
import { STRATEGIES, type StrategyName } from "./names.ts";
import { Outcome } from "./pod-health.ts";

export interface FunctionSettings {
  readonly strategy: StrategyName;
  readonly queueSizeMax: number;
  readonly queueBytesMax: number;
  readonly affinityWaitMs: number;
  /** Whether failures close a pod's gates. */
  readonly healthChecked: boolean;
}

export interface PodSettings {
  readonly label: string;
  /** 0 is unlimited. */
  readonly cap: number;
  readonly isCapEnforced: boolean;
}

/** The main thread's changes to one function, valid while it holds the lock. */
export class FunctionEditor {
  fn = NONE;
  private readonly labels: Labels;

  constructor(private readonly core: Dispatcher) {
    this.labels = new Labels(core.tables);
  }

  /** Opens the function or changes its settings. After a change of strategy, set each of its pods again. */
  open(settings: FunctionSettings): void {
    const { functions } = this.core;
    const { fn } = this;
    if (functions.get(fn, Fn.Open) === 0) functions.add(fn, Fn.Generation, 1);
    functions.set(fn, Fn.Open, 1);
    functions.set(fn, Fn.Strategy, STRATEGIES.indexOf(settings.strategy));
    functions.set(fn, Fn.QueueSizeMax, settings.queueSizeMax);
    functions.set(fn, Fn.QueueBytesMax, settings.queueBytesMax);
    functions.set(fn, Fn.AffinityWaitMs, settings.affinityWaitMs);
    functions.set(fn, Fn.HealthChecked, Number(settings.healthChecked));
    if (settings.strategy !== "predictive") functions.set(fn, Fn.PatienceMs, 0);
  }

  /** Only the broker makes a function with waiters grant again, since it must serve them then. */
  share(sharing: Sharing): void {
    this.core.functions.set(this.fn, Fn.Sharing, sharing);
    this.core.relays.revoke(this.fn);
  }

  /** Dismisses the waiters and refuses newcomers. Its pods must be draining; their work goes on. */
  close(): void {
    const { core, fn } = this;
    core.functions.set(fn, Fn.Open, 0);
    core.functions.add(fn, Fn.Generation, 1);
    for (let ticket = core.queue.head(fn); ticket !== NONE; ticket = core.queue.head(fn)) {
      core.refer(fn, ticket);
      core.queue.remove(fn, ticket);
      core.announce(fn, ticket, State.Dismissed);
    }
  }

  /** Readies the row of a closed function without pods for another. */
  forget(): void {
    for (const field of [Fn.Grants, Fn.BecameBusy, Fn.BecameIdle, Fn.PatienceMs, Fn.Samples]) {
      this.core.functions.set(this.fn, field, 0);
    }
  }

  /** Takes a free row for a pod, which drains until its gates are changed. */
  addPod(pod: number): void {
    const { pods } = this.core;
    pods.clearFrom(pod, Pod.HardFailures);
    pods.set(pod, Pod.Failures, 0);
    pods.set(pod, Pod.Gates, Gate.Draining);
    pods.set(pod, Pod.Cap, NO_CAP);
    pods.add(pod, Pod.Generation, 1);
    pods.add(pod, Pod.Version, 1);
    pods.setReal(pod, PodReal.ChangedAtMs, this.core.clock.nowMs);
    pods.set(pod, Pod.Function, this.fn);
  }

  setPod(pod: number, { label, cap, isCapEnforced }: PodSettings): void {
    const { core, fn, labels } = this;
    const { functions, pods } = core;
    if (labels.read(pod) !== label) {
      labels.write(pod, label);
      pods.add(pod, Pod.Version, 1);
    }
    const wasBusy = pods.get(pod, Pod.Load) >= pods.get(pod, Pod.Cap);
    const isBusy = pods.get(pod, Pod.Load) >= (cap || NO_CAP);
    if (wasBusy !== isBusy) functions.add(fn, isBusy ? Fn.BecameBusy : Fn.BecameIdle, 1);
    pods.set(pod, Pod.Cap, cap || NO_CAP);
    pods.set(pod, Pod.Limit, (isCapEnforced && cap) || NO_CAP);
    if (functions.get(fn, Fn.Strategy) !== Strategy.Predictive) pods.clearFrom(pod, Pod.Samples);
    core.index.place(fn, pod);
    core.recallIfUnfit(fn, pod);
    core.offer(fn, pod);
  }

  /** Each of `close` and `open` is a set of gates. */
  changeGates(pod: number, { close = 0, open = 0 }: { close?: number; open?: number }): void {
    const { core, fn } = this;
    core.setGates(fn, pod, (core.pods.get(pod, Pod.Gates) & ~open) | close);
    core.offer(fn, pod);
    core.reportDemand(fn);
  }

  /** Frees the row of a draining pod. Returns false while the pod still holds work. */
  removePod(pod: number): boolean {
    const { pods } = this.core;
    if (pods.get(pod, Pod.Load) !== 0 || !(pods.get(pod, Pod.Gates) & Gate.Draining)) return false;
    pods.set(pod, Pod.Function, NONE);
    return true;
  }

  /** Makes a slow pod the first choice for one request. */
  startTrial(pod: number): void {
    const { core, fn } = this;
    core.pods.set(pod, Pod.OnTrial, 1);
    core.index.place(fn, pod);
    core.offer(fn, pod);
  }

  /** Takes a slot on this very pod, gated or not, since its caller is reporting work. Returns false if none is free. */
  addHold(pod: number, ttlMs: number): boolean {
    const { core, fn } = this;
    const hasRoom = core.pods.get(pod, Pod.Load) < core.pods.get(pod, Pod.Limit);
    return hasRoom && core.mayGrant(fn) && core.seat(fn, pod, Kind.Hold, ttlMs) !== NONE;
  }

  /** Ends the pod's oldest hold, if it has one. */
  endHold(pod: number): boolean {
    const ticket = this.core.pods.get(pod, Pod.Holds);
    if (ticket !== NONE) this.core.end(this.fn, ticket, Outcome.Unknown);
    return ticket !== NONE;
  }
}
