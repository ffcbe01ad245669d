import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { shrinkHeapAfterBursts } from "./engine-flags.ts";

test("a lull gives back what a large burst left behind", async () => {
  const timer = shrinkHeapAfterBursts(100);
  onTestFinished(() => clearInterval(timer));
  const burst = [Array.from({ length: 2_000_000 }, (_, index) => ({ index }))];
  const leftovers = new WeakRef(burst.pop());
  // Looking at it would keep it alive for that turn, and polling would end the lull.
  for (let lulls = 0; lulls < 10 && leftovers.deref(); lulls++) await sleep(500);
  expect(leftovers.deref()).toBeUndefined();
});
