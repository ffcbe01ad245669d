import { createLeaseClient } from "@berth/client";
import { type BerthServer, startBerth, waitFor } from "@berth/testkit";
import { startCluster, type TestCluster } from "@berth/testkit/cluster";
import { entryCommand, jsonFrom, startCommand } from "../harness/processes.ts";
import { mediansInTurn, quantile } from "../harness/rounds.ts";
import type { Scenario, ScenarioContext } from "../harness/scenario.ts";
import type { JobLoad, JobResult } from "./job-load.entry.ts";
import { PROXIES } from "./proxies.ts";

const PROXY_COUNT = 4;
const PODS = 16;
const LOAD = {
  arrivals: { perSecond: (0.9 * PODS * 1000) / 20 },
  job: { mean: 20, sigma: 0.5 },
  warmUpMs: 3000,
  measureMs: 15_000,
};
/** At the measured rate, four routers would take minutes to compile their hot paths. */
const WARM_UP = { arrivals: { callers: 24 }, job: { mean: 0.1, sigma: 0 }, warmUpMs: 0, measureMs: 40_000 };
const LEASES_TIMED = 2000;
/** The API server refuses loopback endpoints. This one is local to the cluster's network. */
const POD_IP = "192.0.2.2";

async function startPods(
  context: ScenarioContext,
  wrapper: readonly string[],
  host: string,
): Promise<string[]> {
  const command = [...wrapper, ...entryCommand("job-pods", Array(PODS).fill(1))];
  const pods = startCommand(command, { env: { POD_IP: host } });
  context.defer(() => pods.stop("SIGKILL"));
  return JSON.parse((await pods.waitForOutput(/^\[.*\]$/m))[0]);
}

function listFunction({ api }: TestCluster, addresses: readonly string[]): Promise<void> {
  const metadata = {
    name: "f",
    labels: { "berth.dev/function": "true" },
    annotations: { "berth.dev/max-inflight": "1" },
  };
  // The pods share an address, and a slice has only one port.
  const slices = addresses.map((address, index) => ({
    apiVersion: "discovery.k8s.io/v1",
    kind: "EndpointSlice",
    metadata: { name: `f-${index}`, labels: { "kubernetes.io/service-name": "f" } },
    addressType: "IPv4",
    ports: [{ name: "http", port: Number(address.split(":")[1]) }],
    endpoints: [{ addresses: [POD_IP] }],
  }));
  const spec = { ports: [{ name: "http", port: 80 }] };
  return api.apply({ apiVersion: "v1", kind: "Service", metadata, spec }, ...slices);
}

interface Router extends BerthServer {
  /** As seen from outside the cluster's network. */
  readonly leaseUrl: string;
  gauge(name: string): Promise<number>;
}

async function startRouter(context: ScenarioContext, cluster: TestCluster): Promise<Router> {
  const { network } = cluster;
  const serviceAccount = { namespace: "berth", name: "berth-router" };
  const server = await startBerth(["serve", "router", "--kubernetes", "--workers=1"], {
    wrapper: network.wrapper,
    env: { KUBECONFIG: await cluster.kubeconfig({ serviceAccount, inside: true }) },
  });
  context.defer(() => server.stop("SIGKILL"));
  void server.exited.then(
    () => server.child.killed || context.progress(`a router ended by itself:\n${server.stderr}`),
  );
  const metricsUrl = `${await network.expose(server.urls.api)}/metrics`;
  const headers = { authorization: `Bearer ${server.token}` };
  return Object.assign(server, {
    leaseUrl: await network.expose(server.urls.lease),
    gauge: async (name: string) =>
      Number(
        new RegExp(`^${name} (.+)$`, "m").exec(await (await fetch(metricsUrl, { headers })).text())?.[1],
      ),
  });
}

/** The owner of f first, once all have joined. */
function byRole(routers: readonly Router[]): Promise<Router[]> {
  return waitFor("the routers to form one group", async () => {
    const read = (name: string): Promise<number[]> => Promise.all(routers.map(({ gauge }) => gauge(name)));
    if ((await read("berth_router_replicas")).some((count) => count !== routers.length)) return undefined;
    const owner = routers[(await read("berth_router_owned_functions")).indexOf(1)];
    return owner && [owner, ...routers.filter((router) => router !== owner)];
  });
}

function runLoad(wrapper: readonly string[], target: Pick<JobLoad, "urls" | "addresses">) {
  const send = (load: JobLoad): Promise<JobResult> =>
    jsonFrom([...wrapper, ...entryCommand("job-load", load)]);
  return async (round: number): Promise<JobResult> => {
    if (round === 0) await send({ ...WARM_UP, ...target, seed: 0 });
    const result = await send({ ...LOAD, ...target, seed: round + 1 });
    if (result.peak > 1) throw new Error(`a pod got ${result.peak} jobs at once`);
    return result;
  };
}

/** One caller's times to get a lease, with nothing else running. */
async function timeLeases({ leaseUrl, token }: Router, count: number): Promise<number[]> {
  const client = createLeaseClient({ url: leaseUrl, token });
  const times: number[] = [];
  while (times.length < count) {
    const startedAtMs = performance.now();
    const lease = await client.acquire({ function: "f" });
    times.push(performance.now() - startedAtMs);
    await lease.release();
  }
  await client.close();
  return times;
}

/** Nothing is pinned. Replicas have cores of their own, and here their threads would queue for the one. */
export const replicasScenario: Scenario = {
  name: "replicas",
  description: "latency through 4 routers that share 16 pods, beside 4 HAProxys with 4 pods each",
  async run(context) {
    context.progress("starting a cluster and the routers");
    const cluster = await startCluster({ controllers: false });
    context.defer(() => cluster.remove());
    const { wrapper } = cluster.network;
    await cluster.applyFile("deploy/rbac.yaml");
    const addresses = await startPods(context, wrapper, POD_IP);
    await listFunction(cluster, addresses);
    const routers = await byRole(
      await Promise.all(Array.from({ length: PROXY_COUNT }, () => startRouter(context, cluster))),
    );

    const ownPods = await startPods(context, [], "127.0.0.1");
    const haproxyUrls: string[] = [];
    for (let proxy = 0; proxy < PROXY_COUNT; proxy++) {
      const share = ownPods.filter((_, index) => index % PROXY_COUNT === proxy);
      haproxyUrls.push((await PROXIES.HAProxy(context, { addresses: share, cap: 1, wrapper: [] })).url);
    }
    // What one queue can do at best on this machine, with no slot having to travel.
    const whole = await PROXIES.HAProxy(context, { addresses: ownPods, cap: 1, wrapper: [] });
    const results = await mediansInTurn(context, "90% load", {
      Berth: runLoad(wrapper, { urls: routers.map(({ urls }) => `${urls.gateway}/function/f`), addresses }),
      HAProxy: runLoad([], { urls: haproxyUrls, addresses: ownPods }),
      "one HAProxy with every pod": runLoad([], { urls: [whole.url], addresses: ownPods }),
    });

    context.progress("timing leases, then a crash");
    const [owner, borrower] = routers as [Router, Router];
    const medianMs = async (router: Router): Promise<number> =>
      quantile((await timeLeases(router, 2 * LEASES_TIMED)).slice(LEASES_TIMED), 0.5);
    const [localMs, remoteMs] = [await medianMs(owner), await medianMs(borrower)];
    await owner.stop("SIGKILL");
    const [takeoverMs = NaN] = await timeLeases(borrower, 1);

    return {
      figures: [
        ...Object.entries(results).flatMap(([name, { p50, p99 }]) => [
          { name: `${name} p50`, value: p50, unit: "ms" },
          { name: `${name} p99`, value: p99, unit: "ms" },
        ]),
        { name: "a lease from the owner, median", value: localMs, unit: "ms" },
        { name: "a lease through another replica, median", value: remoteMs, unit: "ms" },
        { name: "added by a remote lease", value: remoteMs - localMs, unit: "ms" },
      ],
      targets: [
        {
          name: "HAProxy's p99 / Berth's",
          value: results.HAProxy.p99 / results.Berth.p99,
          unit: "x",
          atLeast: 2,
        },
        {
          name: "from kill -9 of the owner to the next lease",
          value: takeoverMs / 1000,
          unit: "s",
          atMost: 10,
        },
      ],
    };
  },
};
