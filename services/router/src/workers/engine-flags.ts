import { getHeapSpaceStatistics, getHeapStatistics, setFlagsFromString } from "node:v8";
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
const SMALL_HEAP_FLAGS = "--optimize-for-size --semi-space-growth-factor=1";
/** The middle compiler keeps about 20 MiB more resident, so the top one starts earlier in its place. */
const ONE_COMPILER_FLAGS = "--no-maglev --invocation-count-for-turbofan=800";
/**
 * In a lull V8 would collect to give memory back. That drops the code compiled for requests, and the next
 * burst then competes with the compiler. Only threads that start later heed this flag.
 */
const KEEP_CODE_FLAG = "--no-memory-reducer";
const LULL_MS = 10_000;
const LULL_BUSY_SHARE_MAX = 0.02;
const GROWTH_KEPT_BYTES = 32 * 1024 * 1024;

let isFleetLarge = false;

/** Before any worker compiles its code. */
export function tuneEngine(): void {
  setFlagsFromString(`${LEDGER_V8_FLAG} ${SHORT_LIVED_FLAGS} ${BUFFERS_FLAG}`);
  if (!isFleetLarge) setFlagsFromString(KEEP_CODE_FLAG);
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
  if (isFleetLarge) setFlagsFromString(`${SMALL_HEAP_FLAGS} ${ONE_COMPILER_FLAGS}`);
}

/** Reading a large fleet grows this thread's heap before its size is known. The workers need that memory next. */
export function shrinkHeapIfFleetIsLarge(): void {
  if (!isFleetLarge) return;
  keepHeapsTuned();
  shrinkHeap();
}

/** For a worker, in place of V8's own collections in lulls: only a burst that left much behind is worth one. */
export function shrinkHeapAfterBursts(lullMs: number = LULL_MS): NodeJS.Timeout {
  let keptBytes = longLivedBytes();
  let before = performance.eventLoopUtilization();
  return setInterval(() => {
    const isLull = performance.eventLoopUtilization(before).utilization < LULL_BUSY_SHARE_MAX;
    before = performance.eventLoopUtilization();
    const bytes = longLivedBytes();
    keptBytes = Math.min(keptBytes, bytes);
    if (!isLull || bytes < keptBytes + GROWTH_KEPT_BYTES) return;
    shrinkHeap();
    keptBytes = longLivedBytes();
  }, lullMs).unref();
}

function longLivedBytes(): number {
  const spaces = getHeapSpaceStatistics().filter(({ space_name }) => space_name !== "new_space");
  return spaces.reduce((bytes, { space_size }) => bytes + space_size, getHeapStatistics().external_memory);
}

function shrinkHeap(): void {
  setFlagsFromString("--expose-gc");
  runInNewContext("gc")({ type: "major", execution: "sync", flavor: "last-resort" });
}
