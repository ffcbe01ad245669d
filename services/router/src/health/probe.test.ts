import { once } from "node:events";
import { createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { probe } from "./probe.ts";

/** A pod that answers with these bytes, and leaves the closing to the probe unless told otherwise. */
async function probeAnswering(answer, { closes = false, timeoutMs = 30_000 } = {}) {
  const closed = Promise.withResolvers();
  const server = createServer((socket) => {
    socket.on("error", () => undefined);
    socket.once("data", (request) => {
      socket[closes ? "end" : "write"](answer);
      socket.on("close", (wasReset) => closed.resolve({ request: String(request), wasReset }));
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close());
  const address = `127.0.0.1:${server.address().port}`;
  const result = await probe({ name: "pod", address, protocol: "http1" }, { path: "/ping", timeoutMs });
  return { result, address, ...(await closed.promise) };
}

test("a probe names its path and host, and asks the pod to close", async () => {
  const { request, address } = await probeAnswering("HTTP/1.1 204 No Content\r\n\r\n");
  expect(request).toBe(
    `GET /ping HTTP/1.1\r\nHost: ${address}\r\nUser-Agent: berth-probe\r\nConnection: close\r\n\r\n`,
  );
});

test.each([
  ["a sized body", "alive", "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok"],
  [
    "a body of many reads",
    "alive",
    `HTTP/1.1 200 OK\r\nContent-Length: 900000\r\n\r\n${"x".repeat(900_000)}`,
  ],
  ["chunks", "alive", "HTTP/1.1 404 No\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nno\r\n0\r\n\r\n"],
  ["a body that never ends", "alive", "HTTP/1.0 200 OK\r\n\r\nok"],
  ["early hints, then an error", "failing", "HTTP/1.1 103 Hints\r\n\r\nHTTP/1.1 503 Busy\r\n\r\n"],
  ["another protocol", "failing", "SSH-2.0-OpenSSH_9.2\r\n"],
])("%s: the pod is %s, and the connection ends cleanly", async (_, result, answer) => {
  expect(await probeAnswering(answer)).toMatchObject({ result, wasReset: false });
});

test.each(["", "HTTP/1.1 200 OK\r\nContent-", "HTTP/1.1 100 Continue\r\n\r\n"])(
  "after %j, a pod that closes is failing and one that waits is silent",
  async (answer) => {
    expect(await probeAnswering(answer, { closes: true })).toMatchObject({ result: "failing" });
    expect(await probeAnswering(answer, { timeoutMs: 300 })).toMatchObject({ result: "silent" });
  },
);
