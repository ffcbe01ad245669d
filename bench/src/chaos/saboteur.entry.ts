// Preloaded into every thread of a server, for what cannot be done to it from outside.
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { getHeapSpaceStatistics } from "node:v8";
import {
  BroadcastChannel,
  getEnvironmentData,
  isMainThread,
  setEnvironmentData,
  type Worker,
} from "node:worker_threads";

export type Order =
  | { readonly kind: "kill-worker" }
  | { readonly kind: "shift-clock"; readonly offsetMs: number }
  | { readonly kind: "weigh-heaps" }
  | { readonly kind: "weigh-nursery" };

if (isMainThread) setEnvironmentData("clock", new SharedArrayBuffer(8));
const offsetMs = new Float64Array(getEnvironmentData("clock") as SharedArrayBuffer);
const trueNow = Date.now;
Date.now = () => trueNow() + Number(offsetMs[0]);
globalThis.Date = new Proxy(Date, {
  construct: (target, args, subclass) =>
    Reflect.construct(target, args.length > 0 ? args : [Date.now()], subclass),
});

function liveHeapBytes(): number {
  gc?.();
  const { heapUsed, external } = process.memoryUsage();
  return heapUsed + external;
}

function nurseryBytes(): number {
  const nursery = getHeapSpaceStatistics().find(({ space_name }) => space_name === "new_space");
  return Number(nursery?.physical_space_size);
}

const channel = new BroadcastChannel("heaps");
channel.unref();

if (isMainThread) {
  const workers = new Set<Worker>();
  process.on("worker", (worker) => {
    workers.add(worker);
    worker.once("exit", () => workers.delete(worker));
  });

  const weighHeaps = (): Promise<number> =>
    new Promise((resolve) => {
      const weights = [liveHeapBytes()];
      channel.onmessage = (message) => {
        if (weights.push((message as MessageEvent).data) > workers.size)
          resolve(weights.reduce((total, bytes) => total + bytes));
      };
      if (workers.size === 0) resolve(Number(weights[0]));
      else channel.postMessage("weigh");
    });

  const obey = async (order: Order): Promise<number> => {
    if (order.kind === "weigh-heaps") return weighHeaps();
    if (order.kind === "weigh-nursery") return nurseryBytes();
    if (order.kind === "kill-worker") return (await [...workers][0]?.terminate()) ?? -1;
    offsetMs[0] = order.offsetMs;
    return Date.now();
  };
  createServer({ keepAliveTimeout: 60_000 }, async (request, response) =>
    response.end(`${await obey(JSON.parse(await text(request)))}`),
  )
    .listen(Number(process.env.SABOTEUR_PORT), "127.0.0.1")
    .unref();
} else {
  channel.onmessage = (message) => {
    if ((message as MessageEvent).data === "weigh") channel.postMessage(liveHeapBytes());
  };
}
