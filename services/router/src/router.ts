import { createLedgerMemory, MainLedger } from "@berth/ledger";
import { InputError, localUrl, type RpcService, type Service, type ServiceContext } from "@berth/server";
import { Catalog, FUNCTIONS_MAX } from "./catalog/catalog.ts";
import { createFunctionSchema, type FunctionSchema, namespaceSchema } from "./catalog/function-spec.ts";
import { createMembership } from "./catalog/membership.ts";
import { PodStatus } from "./catalog/pod-status.ts";
import { RouterClock } from "./clock.ts";
import type { Discovery, Membership, SourceName } from "./discovery/discovery.ts";
import { watchFunctionsFile } from "./discovery/functions-file.ts";
import { HealthMonitor } from "./health/health-monitor.ts";
import { LedgerKeeper } from "./ledger-keeper.ts";
import { Exposition } from "./metrics/exposition.ts";
import { addRouterMetrics } from "./metrics/router-metrics.ts";
import { createCounterMemory, TrafficTotals } from "./metrics/traffic-counters.ts";
import { watchBasicCredentials } from "./openfaas/basic-credentials.ts";
import { createSystemRoutes } from "./openfaas/system-routes.ts";
import { sharesCaps } from "./replicas/settings.ts";
import type { RunningReplica } from "./replicas/start-replica.ts";
import { forwardLeases } from "./rpc/forwarded-leases.ts";
import { createRegistryHandlers } from "./rpc/registry-handlers.ts";
import { asOperations, createRouterService } from "./rpc/router-service.ts";
import type { RouterSettings } from "./settings.ts";
import { shrinkHeapIfFleetIsLarge, sizeHeapsFor } from "./workers/engine-flags.ts";
import type { LiveSettings, WorkerSetup } from "./workers/protocol.ts";
import { bindSharedPort } from "./workers/shared-sockets.ts";
import { WorkerPool } from "./workers/worker-pool.ts";

/** Requests, leases and holds that one worker can have at once, waiting or running. */
const TICKETS_PER_THREAD = 131_072;
const READINESS_POLL_MS = 200;

export interface RouterOptions {
  /** The built worker program, for a router that runs from its source. */
  readonly workerFile?: string;
}

/** The router's main thread: it owns the ledger, the ports and the list of pods, and keeps the workers running. */
export class Router implements Service {
  readonly name = "router";
  readonly rpc: readonly RpcService[];
  readonly workers: WorkerPool;
  urls: Readonly<Record<string, string>> = {};
  private readonly clock = new RouterClock();
  private readonly catalog: Catalog;
  private readonly schema: FunctionSchema;
  private readonly keeper: LedgerKeeper;
  private readonly traffic: TrafficTotals;
  private readonly discoveries = new Map<SourceName, Discovery>();
  /** Run when the router starts to stop, and when its workers have. */
  private readonly beforeDrain: (() => void)[] = [];
  private readonly afterDrain: (() => unknown)[] = [];
  private readonly health: HealthMonitor;
  private replica: RunningReplica | undefined;
  private basicAuthorization: string | undefined;

  private constructor(
    private readonly settings: RouterSettings,
    private readonly context: ServiceContext,
    ports: WorkerSetup["ports"],
    { workerFile = new URL("router-worker.js", import.meta.url).href }: RouterOptions,
  ) {
    const { clock, discoveries } = this;
    const { log } = context;
    const { defaultNamespace, workers } = settings;
    // Twice the limits, since removed pods and functions keep their rows while they drain.
    const size = {
      workers,
      podsMax: 2 * settings.podsMax,
      functionsMax: 2 * FUNCTIONS_MAX,
      ticketsPerThread: TICKETS_PER_THREAD,
    };
    const ledger = new MainLedger(createLedgerMemory(size), { clock });
    const counters = createCounterMemory({ workers, functionRows: size.functionsMax });
    const health = new HealthMonitor(ledger, clock, settings, log);
    const catalog = new Catalog(ledger, clock, settings, {
      onPodEnlisted: (pod) => {
        sizeHeapsFor(catalog.pods.all.size);
        health.review(pod);
      },
      onPodForgotten: (pod) => health.forget(pod),
      onRowReused: (row) => this.traffic.clear(row),
      onFunctionsChanged: (changes) => this.workers.tellAll((link) => link.call("applyFunctions", changes)),
    });
    this.catalog = catalog;
    this.health = health;
    this.schema = createFunctionSchema(settings);
    this.traffic = new TrafficTotals(counters);
    this.keeper = new LedgerKeeper({ catalog, health, clock, settings, log });
    this.afterDrain.push(
      () => health.stop(),
      () => this.keeper.stop(),
    );

    const status = new PodStatus(catalog, clock, defaultNamespace);
    const registry = createRegistryHandlers({
      catalog,
      status,
      traffic: this.traffic,
      schema: this.schema,
      defaultNamespace,
    });
    const serveSystem = createSystemRoutes({
      catalog,
      status,
      discoveries,
      defaultNamespace,
      hasProvider: !!settings.providerUrl,
    });
    this.rpc = [createRouterService({ ...registry, ...forwardLeases(() => this.workers.next()) })];
    this.workers = new WorkerPool({
      count: workers,
      filename: workerFile,
      log,
      operations: {
        ...asOperations(registry),
        serveSystem,
        renewElsewhere: (leaseId) => catalog.replica?.errands.renew(leaseId) ?? 0,
        releaseElsewhere: ({ leaseId, failed }) => catalog.replica?.errands.release(leaseId, failed) ?? false,
      },
      recover: (worker) => this.keeper.recover(worker),
      setup: () => ({
        settings,
        logLevel: context.settings.logLevel,
        ledger: ledger.memory,
        counters,
        clockOriginMs: clock.originMs,
        ports,
        tlsPorts: context.tls?.ports ?? [],
        live: this.liveSettings(),
        functions: catalog.snapshot(),
      }),
    });
  }

  static async start(
    settings: RouterSettings,
    context: ServiceContext,
    options: RouterOptions = {},
  ): Promise<Router> {
    const [fault] = namespaceSchema.safeParse(settings.defaultNamespace).error?.issues ?? [];
    if (fault) throw new InputError(`--default-namespace ${fault.message}`);
    const { host } = context.settings;
    const gateway = await bindSharedPort({ host, port: settings.port, flag: "--port" });
    const lease = await bindSharedPort({ host, port: settings.leasePort, flag: "--lease-port" }).catch(
      (error: unknown) => {
        gateway.close();
        throw error;
      },
    );
    const router = new Router(settings, context, { gateway: gateway.shared, lease: lease.shared }, options);
    const urlOf = (name: "gateway" | "lease", port: number): string =>
      localUrl({ host, port, secure: !!context.tls?.ports.includes(name) });
    router.urls = {
      gateway: urlOf("gateway", gateway.shared.port),
      lease: urlOf("lease", lease.shared.port),
    };
    router.beforeDrain.push(gateway.close, lease.close);
    try {
      await router.startSources();
      shrinkHeapIfFleetIsLarge();
      await router.workers.start();
    } catch (error) {
      await router.stop();
      throw error;
    }
    return router;
  }

  isReady(): boolean {
    return this.workers.listeningCount > 0 && this.canGrant();
  }

  metrics(): Buffer {
    const { catalog, traffic, discoveries, workers, keeper, settings } = this;
    const tracksConnections = settings.connectionTracking;
    const text = new Exposition();
    addRouterMetrics(text, {
      catalog,
      traffic,
      discoveries,
      workers,
      tracksConnections,
      expiredCount: keeper.expiredCount,
    });
    this.replica?.addMetrics(text);
    return text.toBytes();
  }

  /** Discovery and health checks go on while the workers drain, since waiting requests depend on them. */
  async stop(): Promise<void> {
    await this.workers.stopReplacing();
    for (const step of this.beforeDrain.splice(0)) step();
    await this.workers.stop(this.context.settings.drainTimeoutMs);
    await this.replica?.stop();
    for (const discovery of this.discoveries.values()) await discovery.stop();
    for (const step of this.afterDrain.splice(0)) step();
  }

  private membership(source: SourceName): Membership {
    return createMembership(this.catalog, source, {
      schema: this.schema,
      onDemand: (listener) => this.keeper.onDemand(listener),
    });
  }

  private async startSources(): Promise<void> {
    const { log, tls, tokens } = this.context;
    const { basicAuthFolder, functionsFile } = this.settings;
    const tellWorkers = (): void =>
      void this.workers.tellAll((link) => link.call("applySettings", this.liveSettings()));
    tokens.onChange(tellWorkers);
    tls?.onChange(tellWorkers);
    if (basicAuthFolder) {
      const onChange = (authorization: string): void => {
        this.basicAuthorization = authorization;
        tellWorkers();
      };
      this.afterDrain.push(await watchBasicCredentials(basicAuthFolder, { onChange, log }));
    }
    if (functionsFile)
      this.discoveries.set("file", await watchFunctionsFile(functionsFile, this.membership("file"), log));
    if (sharesCaps(this.settings)) {
      const { startReplica } = await import("./replicas/start-replica.ts");
      const { catalog, clock, settings, health } = this;
      const { host } = this.context.settings;
      this.replica = await startReplica({ catalog, clock, settings, health, host, log });
    }
    if (this.settings.kubernetes) {
      const { startKubernetesDiscovery } = await import("./kubernetes/kubernetes-discovery.ts");
      const options = { membership: this.membership("kubernetes"), settings: this.settings, log };
      this.discoveries.set("kubernetes", await startKubernetesDiscovery(options));
    }

    let couldGrant = this.canGrant();
    const readinessPoll = setInterval(() => {
      if (this.hasListed()) this.replica?.join();
      if (couldGrant === this.canGrant()) return;
      couldGrant = !couldGrant;
      tellWorkers();
    }, READINESS_POLL_MS);
    this.afterDrain.push(() => clearInterval(readinessPoll));
  }

  private hasListed(): boolean {
    return this.discoveries.values().every((discovery) => discovery.isReady());
  }

  private canGrant(): boolean {
    return this.hasListed() && (this.replica?.isReady() ?? true);
  }

  private liveSettings(): LiveSettings {
    const { tokens, tls } = this.context;
    return {
      tokens: tokens.digests,
      keyPair: tls?.keyPair,
      basicAuthorization: this.basicAuthorization,
      isReady: this.canGrant(),
    };
  }
}
