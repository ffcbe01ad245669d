import { setTimeout as sleep } from "node:timers/promises";
import { MessageChannel } from "node:worker_threads";
import { InputError, type Logger } from "@berth/server";
import { Code, ConnectError } from "@connectrpc/connect";
import { Piscina } from "piscina";
import { keepHeapsTuned, tuneEngine } from "./engine-flags.ts";
import type { MainOperations, WorkerOperations, WorkerSetup, WorkerTask } from "./protocol.ts";
import { ThreadLink } from "./thread-link.ts";

/** A worker that dies this young would probably do so again at once. */
const RESTART_SPACING_MS = 250;
const FINISH_TIMEOUT_MS = 2000;
const START_WAIT_MS = 10_000;
const START_POLL_MS = 10;
/** Half of V8's own. A larger nursery costs the gateway cache misses, and a smaller one costs gRPC collections. */
const YOUNG_GENERATION_MB = 24;

export type WorkerLink = ThreadLink<WorkerOperations>;

export interface PoolOptions {
  readonly count: number;
  readonly filename: string;
  readonly log: Logger;
  readonly operations: MainOperations;
  readonly setup: () => WorkerSetup;
  /** Cleans up after a worker's thread has stopped. Its successor starts afterwards. */
  readonly recover: (worker: number) => Promise<void>;
}

interface Running {
  readonly link: WorkerLink;
  readonly abort: AbortController;
  isListening: boolean;
}

/** Keeps one long-lived task running on each of a piscina pool's threads. */
export class WorkerPool {
  restarts = 0;
  private readonly piscina: Piscina<WorkerTask, void>;
  private readonly running = new Map<number, Running>();
  /** Deaths that nobody asked for. */
  crashes = 0;
  private turn = 0;
  private isStopping = false;

  constructor(private readonly options: PoolOptions) {
    const { count, filename, log } = options;
    tuneEngine();
    this.piscina = new Piscina({
      filename,
      minThreads: count,
      maxThreads: count,
      maxQueue: count,
      // Its default blocks a thread that has no task, event loop and all.
      atomics: "disabled",
      recordTiming: false,
      resourceLimits: { maxYoungGenerationSizeMb: YOUNG_GENERATION_MB },
    });
    this.piscina.on("error", (err) => {
      log.error({ err }, "a worker thread failed");
      // piscina does not replace a thread that failed to start, so a task would wait for it for ever.
      for (const { isListening, abort } of this.running.values()) if (!isListening) abort.abort();
    });
  }

  get listeningCount(): number {
    return [...this.running.values()].filter(({ isListening }) => isListening).length;
  }

  async start(): Promise<void> {
    await Promise.all(Array.from({ length: this.options.count }, (_, index) => this.launch(index + 1)));
  }

  /** The workers take turns. */
  next(): WorkerLink {
    const all = [...this.running.values()];
    const listening = all.filter(({ isListening }) => isListening);
    const worker = listening[this.turn++ % listening.length] ?? all[0];
    if (!worker) throw new ConnectError("no worker is running", Code.Unavailable);
    return worker.link;
  }

  /** A worker that dies meanwhile is no failure: its successor starts from the latest state. */
  async tellAll(tell: (link: WorkerLink) => Promise<unknown>): Promise<void> {
    await Promise.allSettled([...this.running.values()].map(({ link }) => tell(link)));
  }

  /** Ends a worker's thread wherever it is, as a crash would. */
  kill(worker: number): void {
    this.running.get(worker)?.abort.abort();
  }

  /** Starts no more workers. One that is starting still needs the ports' descriptors, which must stay open until this resolves. */
  async stopReplacing(): Promise<void> {
    this.isStopping = true;
    const isStarting = (): boolean => this.listeningCount < this.running.size;
    const giveUpAtMs = performance.now() + START_WAIT_MS;
    while (isStarting() && performance.now() < giveUpAtMs) await sleep(START_POLL_MS);
    for (const { isListening, abort } of this.running.values()) if (!isListening) abort.abort();
  }

  /** After `stopReplacing`. */
  async stop(drainTimeoutMs: number): Promise<void> {
    const within = (timeoutMs: number, name: "drain" | "finish"): Promise<unknown> =>
      Promise.race([
        this.tellAll((link) => link.call(name, undefined)),
        sleep(timeoutMs, undefined, { ref: false }),
      ]);
    await within(drainTimeoutMs, "drain");
    await within(FINISH_TIMEOUT_MS, "finish");
    await this.piscina.destroy();
  }

  private async launch(worker: number): Promise<void> {
    const { log, operations, recover, setup } = this.options;
    const { port1, port2 } = new MessageChannel();
    const running: Running = {
      link: new ThreadLink(port1, operations),
      abort: new AbortController(),
      isListening: false,
    };
    const earliestRestart = sleep(RESTART_SPACING_MS, undefined, { ref: false });
    this.running.set(worker, running);
    this.piscina
      .run(
        { ...setup(), worker, port: port2 },
        { transferList: [port2] as never, signal: running.abort.signal },
      )
      .catch((err: unknown) => {
        if (!this.isStopping) log.error({ err, worker }, "a worker died and will be replaced");
        if (!this.isStopping && !running.abort.signal.aborted) this.crashes++;
        // In case the task never reached a thread.
        port2.close();
      });

    // The task fails as soon as its thread is told to stop. Only the port's closing proves that it has.
    void running.link.closed.then(async () => {
      this.running.delete(worker);
      await recover(worker);
      await earliestRestart;
      if (this.isStopping) return;
      this.restarts++;
      await this.launch(worker).catch((err: unknown) =>
        log.error({ err, worker }, "a worker could not start"),
      );
    });

    const problem = await running.link.call("listen", undefined);
    keepHeapsTuned();
    running.isListening = problem === undefined;
    if (problem === undefined) return;
    running.abort.abort();
    throw new InputError(problem);
  }
}
