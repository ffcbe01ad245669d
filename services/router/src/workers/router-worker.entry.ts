import type { Server } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { WorkerLedger } from "@berth/ledger";
import {
  createLogger,
  createTlsTerminator,
  type Logger,
  messageOf,
  type TlsTerminator,
  TokenTable,
} from "@berth/server";
import { createGrpcServer, type GrpcServer } from "@berth/server/grpc";
import { RouterClock } from "../clock.ts";
import { Acceptor } from "../gateway/acceptor.ts";
import type { GatewayContext } from "../gateway/gateway-context.ts";
import { PodConnections } from "../gateway/pod-connections.ts";
import { RequestIds } from "../gateway/request-ids.ts";
import { RequestObserver, type RequestTracer } from "../gateway/request-observer.ts";
import { createRouting } from "../gateway/routing.ts";
import { TrafficCounters } from "../metrics/traffic-counters.ts";
import { createSystemGate } from "../openfaas/system-gate.ts";
import { createLeasesElsewhere } from "../replicas/leases-elsewhere.ts";
import { sharesCaps } from "../replicas/settings.ts";
import { createLeaseHandlers } from "../rpc/lease-handlers.ts";
import { Leases } from "../rpc/leases.ts";
import { asOperations, createRouterService, forwardTo, REGISTRY_METHODS } from "../rpc/router-service.ts";
import { Deadlines } from "../slots/deadlines.ts";
import { FunctionTable } from "../slots/function-table.ts";
import { SlotDesk } from "../slots/slot-desk.ts";
import { shrinkHeapAfterBursts } from "./engine-flags.ts";
import { type Accept, listenOnPort } from "./port-listener.ts";
import type { LiveSettings, MainOperations, WorkerOperations, WorkerTask } from "./protocol.ts";
import { duplicateSockets } from "./shared-sockets.ts";
import { ThreadLink } from "./thread-link.ts";

const DRAIN_POLL_MS = 10;

/** One thread's gateway and lease port. */
class RouterWorker {
  private live: LiveSettings;
  private readonly context: GatewayContext;
  private readonly tokens: TokenTable;
  private readonly leases: Leases;
  private readonly acceptor: Acceptor;
  private readonly grpc: GrpcServer;
  private readonly terminators: TlsTerminator[] = [];
  private gatewayListener: Server | undefined;

  constructor(
    private readonly task: WorkerTask,
    private readonly log: Logger,
    tracer: RequestTracer | undefined,
  ) {
    const { settings, worker } = task;
    shrinkHeapAfterBursts();
    const clock = new RouterClock(task.clockOriginMs);
    const deadlines = new Deadlines(clock);
    const counters = new TrafficCounters(task.counters[worker - 1] as SharedArrayBuffer);
    const desk = new SlotDesk({
      ledger: new WorkerLedger(task.ledger, worker, { clock, afterSending: setImmediate }),
      clock,
      deadlines,
      counters,
    });
    const functions = new FunctionTable(settings.defaultNamespace, counters);
    functions.apply(task.functions);
    this.live = task.live;
    this.tokens = new TokenTable(task.live.tokens);
    const elsewhere = sharesCaps(settings) ? createLeasesElsewhere(() => main) : undefined;
    this.leases = new Leases({ desk, clock, deadlines, functions, elsewhere });
    this.context = {
      clock,
      deadlines,
      desk,
      pods: new PodConnections(),
      observer: new RequestObserver(counters, log, tracer),
      ids: settings.requestIds ? new RequestIds() : undefined,
      clientTimeoutMs: settings.clientTimeoutMs,
      connections: new Set(),
      isDraining: false,
    };

    const leaseHandlers = createLeaseHandlers(this.leases);
    const main: ThreadLink<MainOperations> = new ThreadLink(task.port, {
      ...asOperations(leaseHandlers),
      listen: () => this.listen().then(() => undefined, messageOf),
      applyFunctions: (changes) => functions.apply(changes),
      applySettings: (live) => this.applySettings(live),
      drain: () => this.drain(),
      finish: async () => void (await Promise.all([this.grpc.stop(), tracer?.stop()])),
    } satisfies WorkerOperations);

    const openSystem = createSystemGate(this.context, {
      tokens: this.tokens,
      basicAuthorization: () => this.live.basicAuthorization,
      providerUrl: settings.providerUrl,
      serve: (request) => main.call("serveSystem", request),
      log,
    });
    this.acceptor = new Acceptor(this.context, createRouting(this.context, functions, openSystem));
    const service = createRouterService({ ...leaseHandlers, ...forwardTo(() => main, REGISTRY_METHODS) });
    const isReady = (): boolean => this.live.isReady && !this.context.isDraining;
    this.grpc = createGrpcServer([service], { tokens: this.tokens, log, isReady });
  }

  private async listen(): Promise<void> {
    const { acceptor, grpc, log } = this;
    const { ports, tlsPorts } = this.task;
    const underTls = (
      name: "gateway" | "lease",
      onSecure: Parameters<typeof createTlsTerminator>[1],
    ): Accept | undefined => {
      if (!this.live.keyPair || !tlsPorts.includes(name)) return undefined;
      const terminator = createTlsTerminator(this.live.keyPair, onSecure);
      this.terminators.push(terminator);
      return { socket: terminator.accept };
    };
    const [gateway, lease] = await duplicateSockets([ports.gateway, ports.lease]);
    if (!gateway || !lease) throw new Error("a listening socket is missing");
    this.gatewayListener = await listenOnPort(gateway, {
      port: ports.gateway,
      accept: underTls("gateway", (socket) => acceptor.acceptSecure(socket)) ?? {
        handle: (handle) => acceptor.acceptPlain(handle),
      },
      log,
    });
    await listenOnPort(lease, {
      port: ports.lease,
      accept: underTls("lease", grpc.accept) ?? { socket: grpc.accept },
      log,
    });
  }

  private applySettings(live: LiveSettings): void {
    this.live = live;
    this.tokens.replace(live.tokens);
    for (const terminator of this.terminators) if (live.keyPair) terminator.setKeyPair(live.keyPair);
  }

  /** The lease port stays open meanwhile, since a waiting request may need a lease to be released. */
  private async drain(): Promise<void> {
    const { context } = this;
    context.clock.refresh();
    context.isDraining = true;
    this.gatewayListener?.close();
    this.leases.stopGranting();
    for (const connection of context.connections) connection.drain();
    while (context.connections.size > 0) await sleep(DRAIN_POLL_MS);
  }
}

/** Runs until its thread ends. */
export default async function runWorker(task: WorkerTask): Promise<never> {
  // The main thread learns of the end from the port, so a failed start must take the thread with it.
  setImmediate(async () => {
    const log = createLogger(task.logLevel).child({ worker: task.worker });
    const { otlpEndpoint } = task.settings;
    const tracer = otlpEndpoint
      ? (await import("../tracing/request-tracer.ts")).createRequestTracer(otlpEndpoint, task.settings, log)
      : undefined;
    new RouterWorker(task, log, tracer);
  });
  return new Promise(() => undefined);
}
