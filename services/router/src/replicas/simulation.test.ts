import { ErrandTask, OwnerCountsSchema, PeerMessageSchema, SlotStep } from "@berth/api/router-peer";
import { create } from "@bufbuild/protobuf";
import { describe, expect, test } from "vitest";
import { applyCounts } from "./owner-counts.ts";
import { Simulation } from "./testing/simulation.ts";

// Times here are simulated, so they are exact however loaded the machine is.
// SEED=48213 replays one run, and SEEDS=5000 tries more.
const seeds = (count) =>
  process.env.SEED
    ? [Number(process.env.SEED)]
    : Array.from({ length: Number(process.env.SEEDS ?? count) }, (_, index) => index + 1);

const overlapsOf = ({ overlaps }) =>
  overlaps.slice(0, 3).map(({ atMs, jobs }) => ({
    atMs,
    jobs: jobs.map(({ router, pod, startedAtMs }) => `${router.address} on ${pod} from ${startedAtMs}`),
  }));

const FAULTS = {
  crash: (sim) => sim.pick(sim.live)?.kill(),
  stop: (sim) => sim.pick(sim.live)?.stop(sim.pick([0, 25_000])),
  start: (sim) => sim.live.length < 5 && sim.start(),
  pause(sim) {
    const router = sim.pick(sim.live);
    if (router) router.pausedUntilMs = sim.nowMs + 15_000 * sim.random();
  },
  isolate: (sim) => sim.live.length > 0 && sim.isolate(sim.pick(sim.live), { fromApi: sim.random() < 0.7 }),
  cutOneWay(sim) {
    const ends = ["api", ...sim.live.map(({ address }) => address)];
    sim.cuts.add(`${sim.pick(ends)} ${sim.pick(ends)}`);
  },
  loseApi(sim) {
    for (const { address } of sim.routers) sim.cut(address, "api");
  },
  resetConnection: (sim) => sim.pick([...sim.links])?.close(),
  slowDown(sim) {
    sim.delayMs = sim.pick([1, 30, 300]);
  },
  replacePod: (sim) => sim.replacePod(sim.pick([0, 1])),
  heal: (sim) => sim.cuts.clear(),
};

async function runChaos(sim, jobMs, { perSecond = 12, burst = 1 } = {}) {
  sim.watchLagMs = 4000;
  sim.startLoad(
    perSecond,
    () => ({
      jobMs: jobMs * sim.random(),
      patienceMs: 8000 * sim.random(),
      priority: sim.pick([0, 0, 3]),
      session: sim.pick([0, 0, 0, 7]),
    }),
    burst,
  );
  const faults = [...Object.values(FAULTS), FAULTS.heal, FAULTS.heal, FAULTS.start];
  for (let turn = 0; turn < 16; turn++) {
    sim.pick(faults)(sim);
    await sim.run(sim.pick([5, 300, 3000, 12_000]) * sim.random());
  }
  sim.cuts.clear();
  sim.delayMs = 1;
  sim.start();
  await sim.run(20_000);
  sim.stopLoad();
  await sim.run(jobMs + 25_000);
}

/** Every replica is back, no slot has leaked, and every function serves through every replica. */
async function expectRecovery(sim, seed) {
  const message = `SEED=${seed}`;
  expect(sim.view.members.map(({ address }) => address).sort(), message).toEqual(
    sim.live.map(({ address }) => address).sort(),
  );
  for (const { catalog, replica } of sim.live) {
    expect(replica.isReady, message).toBe(true);
    for (const fn of catalog.list()) {
      for (const counts of [catalog.ledger.functionCounts(fn.row), catalog.functionCounts(fn)])
        expect(counts, message).toMatchObject({ running: 0, waiting: 0 });
    }
  }
  const calls = sim.live.flatMap((router) => [0, 1, 2, 3].map((index) => router.call(index)));
  await sim.run(1000);
  expect(sim.longestWaitMs(calls), message).toBeLessThan(1000);
}

describe("under crashes, pauses, partitions and delays", { timeout: 900_000 }, () => {
  test("jobs shorter than the margin never pass a cap", async () => {
    for (const seed of seeds(40)) {
      const sim = await Simulation.ready(seed, 1 + (seed % 4), { cap: 1 + (seed % 3 === 0 ? 1 : 0) });
      sim.isExcused = (job) => sim.isOfSplitGroup(job);
      await runChaos(sim, 2500);
      expect(overlapsOf(sim), `SEED=${seed}`).toEqual([]);
      await expectRecovery(sim, seed);
    }
  });

  test("slots that are relayed through a busy queue never pass a cap", async () => {
    let relays = 0;
    for (const seed of seeds(12)) {
      const sim = await Simulation.ready(seed, 2 + (seed % 3), { cap: 1 + (seed % 2) });
      sim.isExcused = (job) => sim.isOfSplitGroup(job);
      // In bursts, so that several waiters are cleared at once.
      await runChaos(sim, 100, { perSecond: 20, burst: 6 });
      expect(overlapsOf(sim), `SEED=${seed}`).toEqual([]);
      await expectRecovery(sim, seed);
      relays += sim.relays;
    }
    expect(relays).toBeGreaterThan(100);
  });

  test("long jobs pass a cap only by those of a replica that was lost", async () => {
    for (const seed of seeds(20)) {
      const sim = await Simulation.ready(seed, 3);
      sim.isExcused = (job) => sim.isOfLostMember(job);
      await runChaos(sim, 20_000);
      expect(overlapsOf(sim), `SEED=${seed}`).toEqual([]);
      await expectRecovery(sim, seed);
    }
  });
});

test("a former owner's late report does not hide the new owner's own counts", async () => {
  const sim = await Simulation.ready(1, 2);
  const { catalog, broker } = sim.ownerOf(0);
  const report = create(OwnerCountsSchema, { functions: [{ name: "f0.default", waiting: 7 }] });
  applyCounts({ catalog, ledger: broker }, report, 0);
  expect(catalog.functionCounts(catalog.find("f0.default")).waiting).toBe(0);
});

const shortJobs = () => ({ jobMs: 50 });

test("a rolling restart passes no cap with jobs of any length, and holds nobody up", async () => {
  for (const seed of seeds(5)) {
    const sim = await Simulation.ready(seed, 3, { podsEach: 8 });
    const longJobs = sim.live.flatMap((router) =>
      [0, 1, 2, 3].map((fn) => router.call(fn, { jobMs: 20_000 })),
    );
    sim.startLoad(20, shortJobs);
    for (const old of sim.live) {
      const fresh = sim.start();
      while (!fresh.replica.isReady) await sim.run(100);
      old.stop();
      await sim.run(1000);
    }
    await sim.run(20_000);
    sim.stopLoad();
    await sim.run(1000);
    expect(sim.longestWaitMs(longJobs)).toBeLessThan(100);
    expect(overlapsOf(sim), `SEED=${seed}`).toEqual([]);
    expect(sim.longestWaitMs(), `SEED=${seed}`).toBeLessThan(100);
    await expectRecovery(sim, seed);
  }
});

test.each([
  ["crashes", (_, owner) => owner.kill()],
  ["is paused", (_, owner) => Object.assign(owner, { pausedUntilMs: 1e9 })],
  ["is cut off", (sim, owner) => sim.isolate(owner)],
])("when an owner %s, the others' waiters are served within 10 s, in their order", async (_, fail) => {
  for (const seed of seeds(10)) {
    const sim = await Simulation.ready(seed, 3, { podsEach: 1 });
    await sim.run(1000 * sim.random());
    const owner = sim.ownerOf(0);
    const others = sim.live.filter((router) => router !== owner);
    fail(sim, owner);
    const calls = [];
    for (let turn = 0; turn < 6; turn++) {
      calls.push(others[turn % 2].call(0, { jobMs: 1 }));
      await sim.run(300);
    }
    await sim.run(8200);
    const starts = calls.map(({ job }) => job?.startedAtMs ?? Infinity);
    expect(Math.max(...starts), `SEED=${seed}`).toBeLessThan(Infinity);
    expect(starts, `SEED=${seed}`).toEqual(starts.toSorted((a, b) => a - b));
  }
});

test("replicas that stop at the same moment all hand over", async () => {
  for (const seed of seeds(10)) {
    const sim = await Simulation.ready(seed, 6);
    await sim.run(4000);
    for (const router of sim.live.slice(1)) router.stop();
    await sim.run(2000);
    await expectRecovery(sim, seed);
  }
});

test("a replica that is cut off grants nothing after its term, and is unready", async () => {
  const sim = await Simulation.ready(1, 3);
  const owner = sim.ownerOf(0);
  sim.isolate(owner);
  await sim.run(3100);
  const call = owner.call(0);
  await sim.run(20_000);
  expect([call.job, owner.replica.isReady]).toEqual([undefined, false]);
  sim.cuts.clear();
  await sim.run(6000);
  expect(call.job).toBeDefined();
});

test.each([1, 3])("an outage of the API server holds up none of %i replicas", async (count) => {
  const sim = await Simulation.ready(1, count, { podsEach: 8 });
  sim.startLoad(20, shortJobs);
  FAULTS.loseApi(sim);
  await sim.run(60_000);
  sim.cuts.clear();
  await sim.run(10_000);
  sim.stopLoad();
  await sim.run(1000);
  expect(sim.calls.length).toBeGreaterThan(1000);
  expect(sim.longestWaitMs()).toBeLessThan(50);
});

test("a replica that has lost only the API server keeps its place", async () => {
  const sim = await Simulation.ready(1, 3);
  const { view } = sim;
  sim.cut(sim.live[0].address, "api");
  await sim.run(30_000);
  expect(sim.view).toBe(view);
  await expectRecovery(sim, 1);
});

test("a replica that reaches the API server but no other replica gives way", async () => {
  const sim = await Simulation.ready(1, 3);
  const [oldest, ...others] = sim.live;
  sim.isolate(oldest, { fromApi: false });
  await sim.run(15_000);
  expect(sim.live.map(({ replica }) => replica.isReady)).toEqual([false, true, true]);
  const calls = others.flatMap((router) => [0, 1, 2, 3].map((index) => router.call(index)));
  await sim.run(100);
  expect(sim.longestWaitMs(calls)).toBeLessThan(100);
});

test("a newcomer that a member cannot reach stays out, and holds nobody up", async () => {
  const sim = await Simulation.ready(1, 2);
  const { view } = sim;
  const newcomer = sim.start();
  sim.cuts.add(`${sim.live[0].address} ${newcomer.address}`);
  await sim.run(30_000);
  expect([sim.view, newcomer.replica.isReady]).toEqual([view, false]);
});

test("a lone replica that wakes from a pause grants nothing beside its successor", async () => {
  for (const seed of seeds(10)) {
    const sim = await Simulation.ready(seed, 1);
    const [old] = sim.live;
    old.pausedUntilMs = sim.nowMs + 15_000;
    const successor = sim.start();
    await sim.run(12_000);
    const holders = [0, 1].map(() => successor.call(0, { jobMs: 60_000 }));
    await sim.run(3000);
    old.call(0);
    await sim.run(10_000);
    expect(sim.longestWaitMs(holders)).toBeLessThan(100);
    expect(overlapsOf(sim), `SEED=${seed}`).toEqual([]);
  }
});

test("one-at-a-time pods get no second job while they finish a crashed replica's", async () => {
  for (const ownerCrashes of [true, false]) {
    const sim = await Simulation.ready(1, 3, { podsEach: 1, settings: { health: { enabled: true } } });
    const victim = sim.live.find((router) => (router === sim.ownerOf(0)) === ownerCrashes);
    victim.call(0, { jobMs: 30_000 });
    await sim.run(100);
    victim.kill();
    const call = sim.live[0].call(0);
    await sim.run(31_000);
    expect(call.job).toBeDefined();
    expect(overlapsOf(sim)).toEqual([]);
  }
});

test("the queue's limit holds across replicas", async () => {
  for (const size of [0, 2]) {
    const sim = await Simulation.ready(1, 3, { podsEach: 1, settings: { queue: { size } } });
    const borrowers = sim.live.filter((router) => router !== sim.ownerOf(0));
    const calls = [];
    for (let turn = 0; turn < 5; turn++) {
      calls.push(borrowers[turn % 2].call(0, { jobMs: 1000 }));
      await sim.run(50);
    }
    expect(calls.map(({ isTurnedAway }) => isTurnedAway)).toEqual(calls.map((_, turn) => turn > size));
  }
});

test("a lock that a dead worker left taken delays the owner, and loses no count", async () => {
  const sim = await Simulation.ready(1, 2, { podsEach: 1 });
  const owner = sim.ownerOf(0);
  const borrower = sim.live.find((router) => router !== owner);
  borrower.call(0, { jobMs: 5000 });
  await sim.run(100);
  owner.worker.core.locks.lock(owner.functionAt(0).row);
  const call = borrower.call(0);
  await sim.run(100);
  await owner.catalog.ledger.recover(1, () => 0);
  await sim.run(6000);
  expect(call.job).toBeDefined();
  expect(sim.overlaps).toEqual([]);
  await expectRecovery(sim, 1);
});

test("a caller that is not in the Lease gets no slot and frees none", async () => {
  const sim = await Simulation.ready(1, 1, { podsEach: 1 });
  const [router] = sim.live;
  const pod = router.functionAt(0).pods.get("f0-0");
  await router.replica.errands.markBusy(pod);
  const sent = [];
  const link = { peer: "stranger", send: ({ kind }) => sent.push(kind.value), close() {} };
  const say = (name, value) =>
    router.replica.onMessage(link, create(PeerMessageSchema, { kind: { case: name, value } }));
  const { view } = sim;
  say("ping", { view: { epoch: view.epoch + 1, members: [{ id: "stranger" }] } });
  const changes = [{ slot: 1, step: SlotStep.WAIT, function: "f1.default" }];
  say("changes", { round: 1, epoch: view.epoch, changes });
  say("errand", { task: ErrandTask.MARK_IDLE, function: "f0.default", pod: { uid: pod.uid } });
  await sim.run(1000);
  expect(sent).toEqual([{ sentAtMs: 0 }, { number: 0 }]);
  expect([router.replica.group.view, router.catalog.podCounts(pod).load]).toEqual([view, 1]);
});

test("a deleted Lease is written again, and nobody loses their place", async () => {
  const sim = await Simulation.ready(1, 3);
  const { members } = sim.view;
  sim.startLoad(20, shortJobs);
  sim.deleteLease();
  await sim.run(5000);
  sim.stopLoad();
  await sim.run(1000);
  expect([sim.view.members, sim.overlaps]).toEqual([members, []]);
  expect(sim.longestWaitMs()).toBeLessThan(500);
});

test("Lease writes do not grow with the functions, which spread over the replicas", async () => {
  const writes = [];
  for (const functions of [1, 300]) {
    const sim = await Simulation.ready(1, 3, { functions, podsEach: 1 });
    const before = sim.leaseWrites;
    await sim.run(20_000);
    writes.push(sim.leaseWrites - before);
    if (functions > 1) for (const { replica } of sim.live) expect(replica.owned.size).toBeGreaterThan(60);
  }
  for (const count of writes) expect(Math.abs(count - 60)).toBeLessThanOrEqual(3);
});

describe("outside the guarantee's assumptions, the simulation does find a passed cap", () => {
  test("for a replica that is cut off from both the API server and a newer one, until that heals", async () => {
    const sim = await Simulation.ready(1, 1);
    const [old] = sim.live;
    sim.start();
    sim.isolate(old);
    await sim.run(9000);
    for (const router of sim.live) for (let turn = 0; turn < 2; turn++) router.call(0, { jobMs: 100 });
    expect(sim.overlaps).toHaveLength(2);
    sim.cuts.clear();
    await sim.run(8000);
    await expectRecovery(sim, 1);
  });

  test("for a clock that runs at a tenth of the others' pace", async () => {
    const sim = await Simulation.ready(1, 1, { functions: 8 });
    const slow = sim.start(0.1);
    while (!slow.replica.isReady) await sim.run(100);
    sim.isolate(slow);
    await sim.run(9000);
    for (const router of sim.live)
      for (let turn = 0; turn < 16; turn++) router.call(turn % 8, { jobMs: 100 });
    expect(sim.overlaps).not.toEqual([]);
  });
});
