import { setTimeout as sleep } from "node:timers/promises";
import { type BerthServer, waitFor } from "@berth/testkit";
import { type Json, startCluster, type TestCluster } from "@berth/testkit/cluster";
import { cpuSeconds, memoryMiB } from "../harness/processes.ts";
import type { Scenario } from "../harness/scenario.ts";

const PODS_PER_FUNCTION = 20;
const FUNCTIONS_SMALL = 5;
const FUNCTIONS_LARGE = 500;
/** Enough for the compiler and the collector to settle after the first list, and then to spread their work. */
const CHURN_EVENTS = 2000;
/** Far enough apart that no two events share a pass, which would flatter the cost of each. */
const CHURN_GAP_MS = 5;
const WRITERS = 8;
const OTHER_NAMESPACE = "others";

/** Stands in for every pod, since all of their addresses are local to the cluster's network. */
const PODS_PROGRAM = `require("http").createServer((_, response) => response.end())
  .listen({ port: 8080, host: "0.0.0.0", backlog: 4096 }, () => console.log("listening"))`;

/** The small fleet has a namespace to itself. */
function namespaceOf(index: number): string {
  return index < FUNCTIONS_SMALL ? "default" : OTHER_NAMESPACE;
}

async function createFunction({ api }: TestCluster, index: number): Promise<void> {
  const name = `function-${index}`;
  const namespace = namespaceOf(index);
  const labels = { app: name, "pod-template-hash": "5d9c7b6f48" };
  const env = Array.from({ length: 10 }, (_, each) => ({ name: `SETTING_${each}`, value: "x".repeat(40) }));
  const container = { name: "main", image: `${name}:1`, env: [...env, { name: "max_inflight", value: "1" }] };
  const template = { metadata: { labels }, spec: { containers: [container] } };
  const endpoints: Json[] = [];
  for (let each = 0; each < PODS_PER_FUNCTION; each++) {
    const number = index * PODS_PER_FUNCTION + each + 2;
    const podIP = `198.18.${number >> 8}.${number & 255}`;
    const pods = `/api/v1/namespaces/${namespace}/pods`;
    const { metadata } = await api.call("POST", pods, {
      ...template,
      metadata: { labels, name: `${name}-${each}` },
    });
    await api.patch(`${pods}/${metadata.name}/status`, { status: { phase: "Running", podIP } });
    const targetRef = { kind: "Pod", namespace, name: metadata.name, uid: metadata.uid };
    endpoints.push({ addresses: [podIP], conditions: { ready: true }, targetRef });
  }
  const ports = [{ name: "http", port: 8080 }];
  await api.apply(
    {
      apiVersion: "apps/v1",
      kind: "Deployment",
      metadata: { name, namespace },
      spec: { replicas: PODS_PER_FUNCTION, selector: { matchLabels: labels }, template },
    },
    {
      apiVersion: "v1",
      kind: "Service",
      metadata: { name, namespace, labels: { "berth.dev/function": "true" } },
      spec: { selector: { app: name }, ports },
    },
    {
      apiVersion: "discovery.k8s.io/v1",
      kind: "EndpointSlice",
      metadata: { name, namespace, labels: { "kubernetes.io/service-name": name } },
      addressType: "IPv4",
      ports,
      endpoints,
    },
  );
}

async function createFunctions(cluster: TestCluster): Promise<void> {
  await cluster.api.apply({ apiVersion: "v1", kind: "Namespace", metadata: { name: OTHER_NAMESPACE } });
  let next = 0;
  const write = async (): Promise<void> => {
    while (next < FUNCTIONS_LARGE) await createFunction(cluster, next++);
  };
  await Promise.all(Array.from({ length: WRITERS }, write));
}

async function availablePods({ urls, token }: BerthServer): Promise<number> {
  let total = 0;
  for (const namespace of ["default", OTHER_NAMESPACE]) {
    const response = await fetch(`${urls.gateway}/system/functions?namespace=${namespace}`, {
      headers: { authorization: `Bearer ${token}` },
    });
    const listed: Json = await response.json();
    for (const { availableReplicas } of listed) total += availableReplicas;
  }
  return total;
}

/** Resolves once the router is ready, having checked that it holds every pod of its fleet. */
async function startRouter(
  cluster: TestCluster,
  functions: number,
  env: NodeJS.ProcessEnv = {},
): Promise<BerthServer> {
  const serviceAccount = { namespace: "berth", name: "berth-router" };
  const args = ["serve", "router", "--kubernetes", "--workers=2"];
  const router = await cluster.startBerth(args, { serviceAccount, env });
  await router.waitForOutput(/following Kubernetes/);
  await waitFor(
    "every pod to be available",
    async () => (await availablePods(router)) === functions * PODS_PER_FUNCTION || sleep(200, false),
  );
  return router;
}

/** Makes one endpoint unready and ready again, over and over. */
async function churn({ api }: TestCluster): Promise<void> {
  for (let event = 0; event < CHURN_EVENTS; event++) {
    const path = `/apis/discovery.k8s.io/v1/namespaces/default/endpointslices/function-${(event >> 1) % FUNCTIONS_SMALL}`;
    const flip = [{ op: "replace", path: "/endpoints/0/conditions/ready", value: event % 2 === 1 }];
    await api.call("PATCH", path, flip, "application/json-patch+json");
    await sleep(CHURN_GAP_MS);
  }
}

async function callEveryFunction(router: BerthServer): Promise<void> {
  for (let index = 0; index < FUNCTIONS_LARGE; index++) {
    const call = async (): Promise<void> => {
      const response = await fetch(`${router.urls.gateway}/function/function-${index}.${namespaceOf(index)}`);
      if (!response.ok) throw new Error(`a call failed: ${await response.text()}`);
    };
    await Promise.all(Array.from({ length: PODS_PER_FUNCTION }, call));
  }
}

/** Two routers follow the same events side by side, so that a change in the machine's speed hits both. */
async function microsecondsPerEvent(cluster: TestCluster): Promise<number[]> {
  // Probes would be counted as the cost of the events.
  const unchecked = { HEALTH_CHECK_ENABLED: "false" };
  // In one group, they would share the work.
  const apart = { BERTH_NAMESPACES: "default", BERTH_SHARE_CAPS: "false" };
  const routers = [
    await startRouter(cluster, FUNCTIONS_SMALL, { ...unchecked, ...apart }),
    await startRouter(cluster, FUNCTIONS_LARGE, unchecked),
  ];
  await churn(cluster);
  const before = routers.map(({ pid }) => cpuSeconds(pid));
  await churn(cluster);
  const spent = routers.map(({ pid }, index) => cpuSeconds(pid) - Number(before[index]));
  for (const router of routers) await router.stop();
  return spent.map((seconds) => (seconds / CHURN_EVENTS) * 1e6);
}

export const kubernetesScenario: Scenario = {
  name: "kubernetes",
  description: "the router's memory with 10,000 pods, and its CPU time for each change of an endpoint",
  async run({ progress, defer }) {
    const cluster = await startCluster({ controllers: false });
    defer(() => cluster.remove());
    await cluster.applyFile("deploy/rbac.yaml");
    const pods = cluster.network.start([process.execPath, "-e", PODS_PROGRAM]);
    defer(() => pods.stop());

    progress("creating 10,000 pods");
    await createFunctions(cluster);
    const [smallUs = NaN, largeUs = NaN] = await microsecondsPerEvent(cluster);

    progress("starting with health checks on");
    const startedAtMs = performance.now();
    const router = await startRouter(cluster, FUNCTIONS_LARGE);
    defer(() => router.stop());
    const startSeconds = (performance.now() - startedAtMs) / 1000;
    await churn(cluster);
    const churnedMiB = memoryMiB(router.pid);
    await callEveryFunction(router);
    return {
      figures: [
        { name: "CPU per event, 100 pods", value: smallUs, unit: "µs" },
        { name: "CPU per event, 10,000 pods", value: largeUs, unit: "µs" },
        { name: "from start to 10,000 pods available", value: startSeconds, unit: "s" },
        { name: "memory before any request", value: churnedMiB, unit: "MiB" },
      ],
      targets: [
        { name: "CPU per event, 10,000 pods over 100", value: largeUs / smallUs, unit: "×", atMost: 1.5 },
        {
          name: "peak memory, with 10,000 requests",
          value: memoryMiB(router.pid, "VmHWM"),
          unit: "MiB",
          atMost: 256,
        },
      ],
    };
  },
};
