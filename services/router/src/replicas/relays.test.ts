import { Gate } from "@berth/ledger";
import { describe, expect, test } from "vitest";
import { Simulation } from "./testing/simulation.ts";

const JOB_MS = 1000;

/** One pod, which a borrower is using for a job of JOB_MS. */
async function startBusy(settings = {}) {
  const sim = await Simulation.ready(1, 3, { podsEach: 1, settings });
  const owner = sim.ownerOf(0);
  const [borrower, other] = sim.live.filter((router) => router !== owner);
  sim.retryShare = 0;
  const first = borrower.call(0, { jobMs: JOB_MS });
  await sim.run(100);
  const pod = owner.functionAt(0).pods.get("f0-0");
  return { sim, owner, borrower, other, pod, freeAtMs: first.job.startedAtMs + JOB_MS };
}

test("a borrower's next waiter starts the moment that its pod is free, and the owner counts it", async () => {
  const { sim, owner, borrower, freeAtMs } = await startBusy();
  const calls = [0, 1, 2].map(() => borrower.call(0, { jobMs: 100 }));
  await sim.run(2000);
  expect(calls.map(({ job }) => Math.round(job.startedAtMs - freeAtMs))).toEqual([0, 100, 200]);
  const counts = owner.catalog.ledger.functionCounts(owner.functionAt(0).row);
  expect(counts).toMatchObject({ grants: 4, running: 0, waiting: 0 });
});

test.each([
  [5, true],
  [50, false],
])(
  "an owner's own waiter that is %i ms behind a borrower's takes the owner's slot first: %s",
  async (behindMs, passes) => {
    const sim = await Simulation.ready(1, 2, { podsEach: 1 });
    const owner = sim.ownerOf(0);
    Object.assign(sim, { retryShare: 0, delayMs: 0.1 });
    owner.call(0, { jobMs: JOB_MS });
    const borrowed = sim.live.find((router) => router !== owner).call(0, { jobMs: 10 });
    await sim.run(behindMs);
    const own = owner.call(0, { jobMs: 10 });
    await sim.run(2000);
    expect(own.job.startedAtMs < borrowed.job.startedAtMs).toBe(passes);
  },
);

describe("a relay does not pass", () => {
  test.each([
    ["a waiter that came well before", {}, true],
    ["an earlier waiter that wants this very pod", { session: 7 }, true],
    ["a later waiter of higher priority", { priority: 1 }, false],
  ])("%s", async (_, terms, comesFirst) => {
    for (const place of ["owner", "other"]) {
      const { sim, borrower, ...routers } = await startBusy({ affinity: { wait: "10s" } });
      if (terms.session) {
        routers.owner.call(0, terms);
        await sim.run(50);
        borrower.call(0, { jobMs: JOB_MS });
        await sim.run(JOB_MS + 100);
      }
      const early = comesFirst && routers[place].call(0, { jobMs: 10, ...terms });
      await sim.run(50);
      const own = borrower.call(0, { jobMs: 10 });
      await sim.run(50);
      const rival = early || routers[place].call(0, { jobMs: 10, ...terms });
      await sim.run(2000);
      expect(rival.job.startedAtMs, place).toBeLessThan(own.job.startedAtMs);
    }
  });
});

test("a pod that its owner has closed gets no relay", async () => {
  const { sim, owner, borrower, pod } = await startBusy();
  const call = borrower.call(0);
  await sim.run(100);
  owner.step(() =>
    owner.broker.edit(pod.fn.row, (editor) => editor.changeGates(pod.row, { close: Gate.Ejected })),
  );
  // Long enough for waiters to be cleared again.
  await sim.run(400);
  const later = borrower.call(0);
  await sim.run(2000);
  expect([call.job, later.job]).toEqual([undefined, undefined]);
});

test("a pod that is over a lowered cap gets no relay", async () => {
  const sim = await Simulation.ready(1, 2, { podsEach: 1, cap: 2 });
  const owner = sim.ownerOf(0);
  const borrower = sim.live.find((router) => router !== owner);
  sim.retryShare = 0;
  owner.call(0, { jobMs: 5000 });
  borrower.call(0, { jobMs: JOB_MS });
  await sim.run(100);
  const call = borrower.call(0);
  await sim.run(100);
  for (const router of sim.live)
    router.list(0, { ...sim.fleet, settings: { ...sim.fleet.settings, maxInflight: 1 } });
  await sim.run(6000);
  expect(call.job.startedAtMs - call.askedAtMs).toBeGreaterThan(4800);
});

test("a borrower relays nothing once its term is over", async () => {
  const { sim, borrower } = await startBusy();
  const calls = [0, 1].map(() => borrower.call(0, { jobMs: 4000 }));
  await sim.run(100);
  sim.isolate(borrower);
  await sim.run(20_000);
  expect(calls.map(({ job }) => job !== undefined)).toEqual([true, false]);
});

test("a relay that is not yet reported when the group changes is counted once", async () => {
  const { sim, owner, borrower, other, freeAtMs } = await startBusy();
  const calls = [0, 1].map(() => borrower.call(0, { jobMs: JOB_MS }));
  await sim.run(100);
  calls.push(other.call(0));
  // The worker's mail is held back, so the main thread hears of the new view first.
  borrower.isMailDue = true;
  await sim.run(freeAtMs + 0.001 - sim.nowMs);
  expect([calls[0].job.startedAtMs, sim.relays]).toEqual([freeAtMs, 0]);
  borrower.isMailDue = false;
  borrower.step(() => borrower.replica.begin(borrower.replica.view));
  expect(borrower.broker.core.relays.heirs(borrower.functionAt(0).row)).toEqual([]);
  await sim.run(5000);
  expect([sim.longestWaitMs(calls) < 3100, sim.overlaps]).toEqual([true, []]);
  expect(owner.catalog.ledger.functionCounts(owner.functionAt(0).row).running).toBe(0);
});

test("under a standing queue, requests keep their order to within moments", async () => {
  const sim = await Simulation.ready(1, 4, { functions: 1, podsEach: 8 });
  sim.retryShare = 0;
  sim.delayMs = 0.3;
  sim.startLoad(500, () => ({ jobMs: 40 * sim.random() }));
  await sim.run(3000);
  sim.stopLoad();
  await sim.run(3000);
  let latestMs = 0;
  let leadMaxMs = 0;
  for (const { askedAtMs } of sim.calls.toSorted((a, b) => a.job.startedAtMs - b.job.startedAtMs)) {
    leadMaxMs = Math.max(leadMaxMs, latestMs - askedAtMs);
    latestMs = Math.max(latestMs, askedAtMs);
  }
  expect(sim.relays / sim.calls.length).toBeGreaterThan(0.4);
  expect(leadMaxMs).toBeLessThan(30);
  expect(sim.overlaps).toEqual([]);
});
