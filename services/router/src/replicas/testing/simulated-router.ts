import { createLedgerMemory, Gate, MainLedger, Outcome, Refusal, WorkerLedger } from "@berth/ledger";
import { BrokerLedger } from "@berth/ledger/broker";
import { createLogger } from "@berth/server";
import { resolveSettings } from "@berth/server/settings";
import { Catalog } from "../../catalog/catalog.ts";
import { createFunctionSchema } from "../../catalog/function-spec.ts";
import type { FunctionRecord, PodRecord } from "../../catalog/records.ts";
import type { RouterClock } from "../../clock.ts";
import { routerSettings } from "../../settings.ts";
import { Replica } from "../replica.ts";
import { TICK_MS } from "../timing.ts";
import type { View } from "../view.ts";
import type { Host, SimulatedWorld } from "./simulated-world.ts";

const settings = resolveSettings(routerSettings);
const schema = createFunctionSchema(settings);
const log = createLogger("silent");
const PROBE_MS = 100;

export interface Fleet {
  readonly functions: number;
  readonly podsEach: number;
  /** Function settings. Unless they turn health checks off, a pod answers probes only while it has no job. */
  readonly settings: Readonly<Record<string, unknown>>;
}

export interface Job {
  readonly router: SimulatedRouter;
  readonly pod: string;
  readonly startedAtMs: number;
  /** The router's key and view when it started the job. */
  readonly key: string;
  readonly view: View;
}

export interface Call {
  readonly askedAtMs: number;
  readonly jobMs: number;
  generation: number;
  job?: Job;
  isTurnedAway?: boolean;
}

/** What the pods see. */
export interface Pods {
  readonly running: Set<Job>;
  onStart(job: Job): void;
  /** Whether this request fails to reach its pod. */
  isMissed(): boolean;
}

/** A router's real ledger, catalog and replica, with a worker whose calls a test makes. */
export class SimulatedRouter implements Host {
  isDead = false;
  pausedUntilMs = 0;
  isDraining = false;
  hasBeenReady = false;
  readonly replica: Replica;
  readonly catalog: Catalog;
  readonly broker: BrokerLedger;
  readonly worker: WorkerLedger;
  /** By ticket. */
  readonly calls = new Map<number, Call>();
  private readonly clock: Pick<RouterClock, "nowMs" | "refresh">;
  private isMailDue = false;

  constructor(
    private readonly world: SimulatedWorld,
    readonly address: string,
    private readonly pods: Pods,
    { fleet, clockRate }: { fleet: Fleet; clockRate: number },
  ) {
    const offsetMs = 1e6 + 2000 * world.random();
    const clock = { nowMs: 0, refresh: () => (clock.nowMs = offsetMs + clockRate * world.nowMs) };
    const size = { workers: 1, functionsMax: fleet.functions, podsMax: 4 * fleet.functions * fleet.podsEach };
    const memory = createLedgerMemory({ ...size, ticketsPerThread: 4096 });
    const options = { clock, random: world.random };
    this.clock = clock;
    this.catalog = new Catalog(new MainLedger(memory, options), clock as RouterClock, settings, {
      onPodEnlisted: (pod) => this.probe(pod),
      onPodForgotten: () => undefined,
      onRowReused: () => undefined,
      onFunctionsChanged: async () => undefined,
    });
    this.broker = new BrokerLedger(memory, options);
    this.worker = new WorkerLedger(memory, 1, options);
    const after = (delayMs: number, run: () => void): void =>
      world.on(this, delayMs / clockRate, () => {
        run();
        world.awaitPromises();
      });
    this.replica = new Replica({
      catalog: this.catalog,
      ledger: this.broker,
      self: { address, namespaces: [] },
      store: { write: (change) => world.writeLease(this, change) },
      network: world.networkOf(this),
      time: { refresh: clock.refresh, after },
      log,
      onUnverified: (pod) => this.probe(pod),
    });
    this.catalog.replica = this.replica;
    const tick = (): void => {
      this.replica.tick();
      this.hasBeenReady ||= this.replica.isReady;
      void this.catalog.ledger.expire();
      world.on(this, TICK_MS / clockRate, tick);
    };
    world.on(this, TICK_MS * world.random(), tick);
  }

  /** Lists a function as its watch would. */
  list(index: number, fleet: Fleet, generation = 0): void {
    const spec = schema.parse({ name: `f${index}`, ...fleet.settings });
    const pods = Array.from({ length: fleet.podsEach }, (_, each) => {
      const uid = `f${index}-${generation + each}`;
      return { uid, name: uid, address: `${uid}:80` };
    });
    void this.catalog.change("kubernetes", () => ({ set: [{ spec, pods }] }));
    this.world.awaitPromises();
    this.world.on(this, 0, () => undefined);
  }

  functionAt(index: number): FunctionRecord | undefined {
    return this.catalog.find(`f${index}.default`);
  }

  /** The worker hears at once, and the main thread a little later. */
  step(run: () => void): void {
    const { world, worker } = this;
    this.clock.refresh();
    run();
    while (worker.hasMail()) worker.collect((ticket, isHeld) => this.onAnswer(ticket, isHeld));
    if (!this.broker.hasMail() || this.isMailDue) return;
    this.isMailDue = true;
    world.on(this, world.delay(), () => {
      this.isMailDue = false;
      this.replica.onMail();
    });
  }

  /** Undefined if the function is not known yet. */
  call(
    index: number,
    { jobMs = 0, patienceMs = Infinity, priority = 0, session = 0 } = {},
  ): Call | undefined {
    const { world, worker } = this;
    const fn = this.functionAt(index)?.row;
    if (!fn) return undefined;
    const call: Call = { askedAtMs: world.nowMs, jobMs, generation: 0 };
    this.step(() => {
      const fnGeneration = this.catalog.ledger.functionCounts(fn).generation;
      const ticket = worker.acquire({ fn, fnGeneration, priority, bytes: 0, session, keyHigh: 0, keyLow: 0 });
      call.isTurnedAway = ticket === Refusal.QueueFull;
      if (ticket < 0) return;
      call.generation = worker.generationOf(ticket);
      this.calls.set(ticket, call);
      if (worker.isHeld(ticket)) this.onAnswer(ticket, true);
      else if (worker.patienceMs(ticket) > 0)
        world.on(
          this,
          worker.patienceMs(ticket),
          () => this.calls.get(ticket) === call && worker.insist(ticket),
        );
      if (patienceMs < Infinity) world.on(this, patienceMs, () => call.job || this.end(ticket, call));
    });
    return call;
  }

  kill(): void {
    this.isDead = true;
    for (const link of this.world.links) if (link.host === this) link.close();
  }

  /** As on SIGTERM: it drains for a while, hands over and exits. */
  stop(drainMs = 25_000): void {
    const { world } = this;
    this.isDraining = true;
    if (this.calls.size > 0 && drainMs > 0) {
      world.on(this, 10, () => this.stop(drainMs - 10));
      return;
    }
    world.on(this, 0, () => {
      for (const [ticket, call] of this.calls) if (!call.job) this.end(ticket, call);
      void this.replica.leave().then(() => world.on(this, 0, () => this.kill()));
      world.awaitPromises();
    });
  }

  private onAnswer(ticket: number, isHeld: boolean): void {
    const { world, worker, pods } = this;
    const call = this.calls.get(ticket) as Call;
    if (!isHeld) {
      call.isTurnedAway = true;
      this.calls.delete(ticket);
    } else if (pods.isMissed()) {
      worker.retry(ticket, Outcome.Unknown);
    } else {
      const { id: key, view } = this.replica.group;
      const pod = this.catalog.pods.atRow(worker.podOf(ticket))?.uid as string;
      const job = { router: this, pod, startedAtMs: world.nowMs, key, view };
      call.job = job;
      pods.running.add(job);
      pods.onStart(job);
      // The pod works on, whatever becomes of the router.
      world.at(world.nowMs + call.jobMs, () => {
        pods.running.delete(job);
        world.on(this, 0, () => this.end(ticket, call));
      });
    }
  }

  private end(ticket: number, call: Call): void {
    if (this.calls.get(ticket) !== call) return;
    this.calls.delete(ticket);
    this.worker.release(ticket, call.generation, Outcome.Served);
  }

  private probe(pod: PodRecord): void {
    if (!pod.fn.spec.health.enabled) return;
    this.world.on(this, PROBE_MS, () => {
      if ([...this.pods.running].some((job) => job.pod === pod.uid)) this.probe(pod);
      else this.broker.edit(pod.fn.row, (editor) => editor.changeGates(pod.row, { open: Gate.Unverified }));
    });
  }
}
