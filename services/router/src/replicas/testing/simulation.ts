import { exponential } from "@berth/testkit";
import { EXPIRY_MS } from "../timing.ts";
import { lists, ownerOf } from "../view.ts";
import { type Call, type Fleet, type Job, SimulatedRouter } from "./simulated-router.ts";
import { SimulatedWorld } from "./simulated-world.ts";

/** Replicas, pods and callers in a simulated world. A seed replays a run exactly. */
export class Simulation extends SimulatedWorld {
  readonly fleet: Fleet;
  readonly routers: SimulatedRouter[] = [];
  readonly running = new Set<Job>();
  readonly calls: Call[] = [];
  /** The jobs on a pod, each time that it got one past its cap. */
  readonly overlaps: { atMs: number; jobs: Job[] }[] = [];
  /** Those that the guarantee does not count. */
  isExcused: (job: Job) => boolean = () => false;
  /** The most that a watch sometimes lags. */
  watchLagMs = 0;
  retryShare = 0.03;
  private readonly cap: number;
  private readonly podGenerations: number[] = [];
  private readonly apiFailedAtMs = new Map<SimulatedRouter, number>();
  private isLoaded = false;

  constructor(seed: number, { functions = 4, podsEach = 2, cap = 1, settings = {} } = {}) {
    super(seed);
    this.cap = cap;
    this.fleet = {
      functions,
      podsEach,
      settings: { maxInflight: cap, health: { enabled: false }, ...settings },
    };
  }

  /** With this many members. */
  static async ready(
    seed: number,
    count: number,
    fleet?: ConstructorParameters<typeof Simulation>[1],
  ): Promise<Simulation> {
    const simulation = new Simulation(seed, fleet);
    for (let index = 0; index < count; index++) simulation.start();
    await simulation.run(6000);
    return simulation;
  }

  get live(): SimulatedRouter[] {
    return this.routers.filter(({ isDead, isDraining }) => !isDead && !isDraining);
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[Math.floor(this.random() * items.length)] as Item;
  }

  ownerOf(index: number): SimulatedRouter {
    const address = ownerOf(this.view, `f${index}.default`)?.address;
    return this.routers.find((router) => router.address === address) as SimulatedRouter;
  }

  /** Clocks differ in pace by up to 2%, unless told otherwise. */
  start(clockRate = 0.99 + 0.02 * this.random()): SimulatedRouter {
    const { fleet, running } = this;
    const pods = {
      running,
      onStart: (job: Job) => this.check(job),
      isMissed: () => this.random() < this.retryShare,
    };
    const router = new SimulatedRouter(this, `router-${this.routers.length}`, pods, { fleet, clockRate });
    this.routers.push(router);
    for (let index = 0; index < fleet.functions; index++) this.tell(router, index);
    return router;
  }

  /** Replaces a function's oldest pod. Each router hears in its own time. */
  replacePod(index: number): void {
    this.podGenerations[index] = (this.podGenerations[index] ?? 0) + 1;
    for (const router of this.live) this.tell(router, index);
  }

  isolate(router: SimulatedRouter, { fromApi = true } = {}): void {
    for (const other of this.routers) this.cut(router.address, other.address);
    if (fromApi) this.cut(router.address, "api");
  }

  /** Poisson arrivals at routers that have joined, until `stopLoad`. */
  startLoad(perSecond: number, terms: () => Parameters<SimulatedRouter["call"]>[1], burst = 1): void {
    this.isLoaded = true;
    const arrive = (): void => {
      if (!this.isLoaded) return;
      const router = this.pick(this.live.filter(({ hasBeenReady }) => hasBeenReady));
      const index = Math.floor(this.random() * this.fleet.functions);
      for (let count = 0; count < burst; count++) {
        const call = router && router.pausedUntilMs <= this.nowMs && router.call(index, terms());
        if (call) this.calls.push(call);
      }
      for (const each of this.routers) {
        if (this.isCut(each.address, "api") || this.isCut("api", each.address))
          this.apiFailedAtMs.set(each, this.nowMs);
      }
      this.at(this.nowMs + exponential(this.random, 1000 / perSecond), arrive);
    };
    arrive();
  }

  stopLoad(): void {
    this.isLoaded = false;
  }

  /** A call that never got a slot counts as infinite. */
  longestWaitMs(calls: readonly Call[] = this.calls): number {
    return calls.reduce(
      (most, { job, askedAtMs }) => Math.max(most, (job?.startedAtMs ?? Infinity) - askedAtMs),
      0,
    );
  }

  /** The job's router was cut off from the API server, in a group that has none of the present members. */
  isOfSplitGroup({ router, view, startedAtMs }: Job): boolean {
    const lackedApi = (this.apiFailedAtMs.get(router) ?? -Infinity) > startedAtMs - EXPIRY_MS;
    return lackedApi && !view.members.some(({ id }) => lists(this.view, id));
  }

  /** The job's router has since lost the place under which it started the job. */
  isOfLostMember({ key }: Job): boolean {
    return !lists(this.view, key);
  }

  private tell(router: SimulatedRouter, index: number): void {
    const lagMs = this.random() < 0.2 ? this.watchLagMs * this.random() : this.delay();
    this.on(router, lagMs, () => router.list(index, this.fleet, this.podGenerations[index]));
  }

  private check({ pod }: Job): void {
    const jobs = [...this.running].filter((job) => job.pod === pod && !this.isExcused(job));
    if (jobs.length > this.cap) this.overlaps.push({ atMs: this.nowMs, jobs });
  }
}
