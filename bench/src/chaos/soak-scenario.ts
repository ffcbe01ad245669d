import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { type TestPod, waitFor } from "@berth/testkit";
import { quantile } from "../harness/rounds.ts";
import type { Scenario } from "../harness/scenario.ts";
import { type Deployment, deployTogether } from "./deployment.ts";
import { ordinaryDisk } from "./disk.ts";
import { post, Users } from "./users.ts";

const MINUTES = Number(process.env.BENCH_SOAK_MINUTES ?? 15);
const PER_SECOND = { requests: 10, leases: 3, app: 2, clusters: 1, workloads: 0.2 };
const CHURNED = "churned";
const SAMPLES_PER_THIRD = 30;
const MIB = 2 ** 20;

interface Third {
  readonly residentMiB: number;
  /** Without the main thread's nursery, which V8 shrinks in a lull and then grows again to a fixed limit. */
  readonly steadyMiB: number;
  readonly liveMiB: number;
  readonly descriptors: number;
}

/** Replaces a function's only pod with one of a new name and port, and calls it. */
class PodChurn {
  count = 0;
  private current: { pod: TestPod; podName: string } | undefined;

  constructor(
    private readonly deployment: Deployment,
    private readonly url: string,
  ) {}

  async replace(): Promise<void> {
    const { router, pods } = this.deployment;
    const [old, pod, podName] = [this.current, await pods.startOne(), `churned-${++this.count}`];
    if (!old) await router.registerFunction({ function: { name: CHURNED, maxInflight: 1 } });
    this.current = { pod, podName };
    await router.registerPod({ function: CHURNED, podName, address: pod.address });
    if (old) await router.removePod({ function: CHURNED, podName: old.podName });
    await Promise.all([post(`${this.url}?ms=5`), post(`${this.url}?ms=5`)]);
    if (pod.peak > 1) throw new Error(`${podName} ran ${pod.peak} jobs at once`);
    await old?.pod.stop();
  }

  async stop(): Promise<void> {
    await this.current?.pod.stop();
  }
}

export const soakScenario: Scenario = {
  name: "soak",
  description: `berth up for ${MINUTES} minutes, while pods, workloads and clusters come and go`,
  onlyIfNamed: true,
  async run(context) {
    if (!(MINUTES >= 0.5 && MINUTES <= 1440)) throw new Error("BENCH_SOAK_MINUTES must be from 0.5 to 1440");
    const deployment = await deployTogether(context, ordinaryDisk());
    const server = deployment.hosts.router;
    const users = await Users.start(context, deployment);
    const churn = new PodChurn(deployment, users.urlOf(CHURNED));
    context.defer(() => churn.stop());
    const losses: string[] = [];

    /** Memory is a median under load. What is live is weighed at rest, when it does not depend on the moment. */
    async function runThird(title: string): Promise<Third> {
      const durationMs = (MINUTES * 60_000) / 3;
      const endMs = performance.now() + durationMs;
      const repeat = async (pauseMs: number, step: () => Promise<unknown>): Promise<void> => {
        while (performance.now() + pauseMs < endMs) await sleep(pauseMs).then(step);
      };
      const [resident, steady, descriptors] = [[] as number[], [] as number[], [] as number[]];
      await Promise.all([
        users.work({ perSecond: PER_SECOND, jobMs: 20, durationMs }),
        repeat(1000, () => churn.replace()),
        repeat(60_000, () => users.workloads.rollApp()),
        repeat(10_000, async () => losses.push(...(await users.findLosses()))),
        repeat(durationMs / SAMPLES_PER_THIRD, async () => {
          const status = readFileSync(`/proc/${server.pid}/status`, "utf8");
          const residentMiB = Number(/VmRSS:\s*(\d+)/.exec(status)?.[1]) / 1024;
          resident.push(residentMiB);
          steady.push(residentMiB - (await server.order({ kind: "weigh-nursery" })) / MIB);
          descriptors.push(server.descriptorCount);
          await server.get("/metrics");
        }),
      ]);
      losses.push(...(await users.findLosses()));
      const isAlone = async () => (await deployment.orchestrator.listWorkloads({})).workloads.length === 1;
      await waitFor("the deleted workloads to go", isAlone);
      const third = {
        residentMiB: quantile(resident, 0.5),
        steadyMiB: quantile(steady, 0.5),
        liveMiB: (await server.order({ kind: "weigh-heaps" })) / MIB,
        descriptors: quantile(descriptors, 0.5),
      };
      context.progress(`${title} third: ${JSON.stringify(third)}`);
      return third;
    }

    const thirds = {
      first: await runThird("first"),
      middle: await runThird("middle"),
      last: await runThird("last"),
    };
    const { middle, last } = thirds;
    const problems = [...losses, ...(await users.audit()), ...users.failures.map(({ message }) => message)];
    if (problems.length > 0) throw new Error(problems.slice(0, 20).join("; "));
    const { requests, leases, app, clusters, workloads } = users.successes;
    const ratio = (name: string, measure: keyof Third, atMost: number) => ({
      name: `${name}, last / middle third`,
      value: last[measure] / middle[measure],
      unit: "x",
      atMost,
    });
    return {
      figures: [
        { name: "requests and leases", value: requests + leases + app, unit: "" },
        { name: "pods replaced", value: churn.count, unit: "" },
        { name: "clusters", value: clusters, unit: "" },
        { name: "workloads", value: workloads, unit: "" },
        ...Object.entries(thirds).flatMap(([title, third]) => [
          { name: `${title} third: resident memory`, value: third.residentMiB, unit: "MiB" },
          { name: `${title} third: without the nursery`, value: third.steadyMiB, unit: "MiB" },
          { name: `${title} third: live heaps`, value: third.liveMiB, unit: "MiB" },
          { name: `${title} third: descriptors`, value: third.descriptors, unit: "" },
        ]),
      ],
      targets: [
        ratio("resident memory without the nursery", "steadyMiB", 1.1),
        ratio("live heaps", "liveMiB", 1.03),
        ratio("descriptors", "descriptors", 1.15),
      ],
    };
  },
};
