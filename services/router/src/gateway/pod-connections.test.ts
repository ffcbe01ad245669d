import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { RequestHead } from "./messages.ts";
import { PodConnections } from "./pod-connections.ts";

const IDLE_PODS_MAX = 1024;
/** Time stands still, so no connection expires. */
const context = { clock: { nowMs: 0, refresh() {} }, deadlines: { set() {}, clear() {} } };

test("a worker keeps idle connections to 1,024 pods, and makes room when one's are closed", async () => {
  const server = createServer((_, response) => response.end());
  server.keepAliveTimeout = 0;
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close());
  const { port } = server.address();
  const pods = Array.from({ length: IDLE_PODS_MAX + 1 }, (_, row) => ({
    row,
    host: "127.0.0.1",
    port,
    address: `127.0.0.1:${port}`,
    protocol: "http1",
  }));
  const connections = new PodConnections();

  /** Resolves with whether the call found a connection waiting. */
  const call = (pod) =>
    new Promise((resolve, reject) => {
      const send = () => {
        podCall.sendHead(Object.assign(new RequestHead([]), { method: "GET", target: "/", length: 0 }));
        podCall.sendEnd(undefined);
      };
      const podCall = connections.open(context, pod, {
        onPodConnected: send,
        onResponseHead() {},
        onResponseFlush() {},
        onResponseEnd: () => resolve(wasWaiting),
        onPodFailure: (_, detail) => reject(new Error(detail)),
      });
      const wasWaiting = podCall.isConnected;
      if (wasWaiting) send();
    });

  for (const pod of pods) await call(pod);
  const [first, lastKept, extra] = [pods[0], pods.at(-2), pods.at(-1)];
  expect([await call(first), await call(lastKept), await call(extra)]).toEqual([true, true, false]);

  await Promise.all([call(first), call(first)]);
  expect(await Promise.all([call(first), call(first)])).toEqual([true, true]);

  connections.closeIdle(first);
  expect([await call(extra), await call(extra)]).toEqual([false, true]);
});
