import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { LEDGER_V8_FLAG } from "@berth/ledger";

// V8's flags hold for every thread of the process.

/**
 * A burst of calls makes V8 take them for long-lived and allocate the next ones in the old generation. And
 * where workers keep every core busy, helper threads only slow a collection down.
 */
const SHORT_LIVED_FLAGS = "--no-allocation-site-pretenuring --no-parallel-scavenge";
/** Without it, the buffers of large HTTP/2 bodies start one full collection after another. */
const BUFFERS_FLAG = "--external-memory-accounted-in-global-limit";
const LARGE_FLEET_PODS = 1000;
const SMALL_HEAP_FLAGS = "--optimize-for-size --semi-space-growth-factor=1 --no-maglev";

/** What a thread may keep through a lull. The process gets as much again. */
const KEPT_BYTES_PER_THREAD = 64 * 1024 * 1024;
const MEMORY_CHECK_MS = 2000;

let isFleetLarge = false;

/** Before any worker compiles its code. */
export function tuneEngine(): void {
  setFlagsFromString(`${LEDGER_V8_FLAG} ${SHORT_LIVED_FLAGS} ${BUFFERS_FLAG}`);
}

/**
 * In a lull V8 collects to give memory back. That drops the code compiled for requests, which takes a second or
 * more to compile again, so it may do so only when there is much to give.
 */
export function keepCodeThroughLulls(workers: number): NodeJS.Timeout {
  let wasLarge: boolean | undefined;
  const check = (): void => {
    const isLarge = isFleetLarge || process.memoryUsage.rss() > (workers + 2) * KEPT_BYTES_PER_THREAD;
    if (isLarge !== wasLarge) setFlagsFromString(`--memory-reducer-gc-count=${isLarge ? 2 : 0}`);
    wasLarge = isLarge;
  };
  return setInterval(check, MEMORY_CHECK_MS).unref();
}

/**
 * V8 lets garbage reach several times what is live, which for a large fleet is hundreds of megabytes.
 * Collecting early costs the gateway little, but slows unary gRPC calls, so a small fleet does without.
 */
export function sizeHeapsFor(podCount: number): void {
  if (isFleetLarge || podCount < LARGE_FLEET_PODS) return;
  isFleetLarge = true;
  shrinkHeapIfFleetIsLarge();
}

/** Each new thread lets the nurseries grow again. */
export function keepHeapsTuned(): void {
  if (isFleetLarge) setFlagsFromString(SMALL_HEAP_FLAGS);
}

/** Reading a large fleet grows this thread's heap before its size is known. The workers need that memory next. */
export function shrinkHeapIfFleetIsLarge(): void {
  if (!isFleetLarge) return;
  keepHeapsTuned();
  setFlagsFromString("--expose-gc");
  runInNewContext("gc")({ type: "major", execution: "sync", flavor: "last-resort" });
}
