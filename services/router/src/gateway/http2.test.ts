import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { connect, constants, createServer } from "node:http2";
import { connect as connectTcp } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { findProgram, lacksPrograms, runProcess, startBerth } from "@berth/testkit";
import { expect, onTestFinished, test } from "vitest";
import { RouterFixture, startPods, startRawPod } from "../testing/router-fixture.ts";

/** A gRPC-like pod: it echoes its request, then ends with trailers when told. */
async function startH2cPod(name) {
  const pod = { name, started: [], held: [], running: 0, peak: 0 };
  const server = createServer().on("stream", (stream, headers) => {
    const path = headers[":path"];
    stream.on("error", () => undefined);
    if (path === "/_/health") return stream.respond({ ":status": 415 }, { endStream: true });
    pod.started.push(path);
    pod.peak = Math.max(pod.peak, ++pod.running);
    let isCounted = true;
    const finish = () => {
      pod.running -= Number(isCounted);
      isCounted = false;
    };
    stream.on("close", finish);
    if (path === "/early") return stream.respond({ ":status": 200, "grpc-status": "5" }, { endStream: true });
    stream.respond(
      { ":status": 200, "x-te": headers.te ?? "", "set-cookie": ["a=1", "b=2"] },
      { waitForTrailers: true },
    );
    if (path === "/reset") return stream.write("part", () => stream.destroy(new Error("broken")));
    stream.on("wantTrailers", () => {
      finish();
      stream.sendTrailers({ "grpc-status": "0" });
    });
    stream.pipe(stream, { end: !path.includes("hold") });
    if (path.includes("hold")) pod.held.push(stream);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return Object.assign(pod, { address: `127.0.0.1:${server.address().port}` });
}

function client(router) {
  const session = connect(router.gateway).on("error", () => undefined);
  onTestFinished(() => session.destroy());
  return (path, headers = {}) => {
    const stream = session.request({
      ":method": "POST",
      ":path": `/function/f${path}`,
      te: "trailers",
      ...headers,
    });
    const result = { stream, chunks: [] };
    stream.on("error", () => undefined).on("data", (chunk) => result.chunks.push(chunk));
    stream
      .on("response", (head, flags) => Object.assign(result, { head, flags }))
      .on("trailers", (trailers) => Object.assign(result, { trailers }));
    result.closed = new Promise((resolve) =>
      stream.on("close", () => resolve({ ...result, body: Buffer.concat(result.chunks) })),
    );
    return result;
  };
}

test("streams flow both ways at once, with trailers", async () => {
  const router = await RouterFixture.ready([{ protocol: "h2c", pods: [await startH2cPod("a")] }]);
  const call = client(router);
  const echo = call("/echo");
  for (const count of [1, 2]) {
    echo.stream.write("ping");
    await expect.poll(() => Buffer.concat(echo.chunks).length).toBe(4 * count);
  }
  const bulk = randomBytes(6_000_000);
  echo.stream.end(bulk);
  const { head, body, trailers } = await echo.closed;
  expect(body.subarray(8).equals(bulk)).toBe(true);
  expect([head["x-te"], head["set-cookie"], head["x-openfaas-pod-name"], trailers["grpc-status"]]).toEqual([
    "trailers",
    ["a=1", "b=2"],
    "a",
    "0",
  ]);

  const early = await call("/early").closed;
  expect([early.head["grpc-status"], early.flags & constants.NGHTTP2_FLAG_END_STREAM]).toEqual(["5", 1]);
  expect((await call("/reset").closed).stream.rstCode).not.toBe(constants.NGHTTP2_NO_ERROR);
  await router.until(0);
});

test("the first one-at-a-time pod to finish takes the head of the queue", async () => {
  const pods = [await startH2cPod("a"), await startH2cPod("b")];
  const router = await RouterFixture.ready([{ protocol: "h2c", pods }]);
  const call = client(router);
  const calls = ["/hold1", "/hold2", "/third", "/fourth"].map((path) => call(path));
  for (const { stream } of calls) stream.end();
  await router.until(2, 2);
  await expect.poll(() => pods[1].held.length + pods[0].held.length).toBe(2);
  pods[1].held[0].end();
  await Promise.all([calls[2].closed, calls[3].closed]);
  expect([pods[0].started.length, pods[1].started.slice(1), pods[1].peak]).toEqual([
    1,
    ["/third", "/fourth"],
    1,
  ]);
});

test("a cancelled stream frees its place or its slot, and the pod sees a reset", async () => {
  const pod = await startH2cPod("a");
  const router = await RouterFixture.ready([{ protocol: "h2c", pods: [pod] }]);
  const call = client(router);
  const [running, waiting] = [call("/hold"), call("/waiting")];
  waiting.stream.write(Buffer.alloc(500_000));
  await router.until(1, 1);
  await sleep(50);
  waiting.stream.destroy(new Error("cancelled"));
  await router.until(1, 0);
  running.stream.destroy(new Error("cancelled"));
  await router.until(0);
  expect([pod.started, pod.held[0].rstCode > 0]).toEqual([["/hold"], true]);
});

test("either version of HTTP reaches pods of the other", async () => {
  const router = await RouterFixture.ready([
    { pods: await startPods(1) },
    { name: "h2", protocol: "h2c", pods: [await startH2cPod("a")] },
  ]);
  const bulk = randomBytes(2_000_000);
  const upload = client(router)("/x?y", { cookie: ["a=1", "b=2"] });
  upload.stream.end(bulk);
  expect(JSON.parse((await upload.closed).body)).toMatchObject({
    url: "/x?y",
    headers: { cookie: "a=1; b=2", host: new URL(router.gateway).host },
    bodySha256: createHash("sha256").update(bulk).digest("hex"),
  });
  const text = await router.open(
    "POST /function/h2 HTTP/1.1\r\nHost: x\r\nConnection: close\r\nContent-Length: 2\r\n\r\nhi",
  ).closed;
  expect(text).toMatch(/set-cookie: a=1\r\nset-cookie: b=2.*2\r\nhi\r\n0\r\ngrpc-status: 0\r\n\r\n$/s);
  expect((await fetch(`${router.gateway}/function/h2/early`)).headers.get("content-length")).toBe("0");
});

test("a client that never takes the end of its answer is cut off", async () => {
  const router = await RouterFixture.ready([{ pods: await startPods(1) }], {
    flags: { "--client-timeout": "300ms" },
  });
  const session = connect(router.gateway, { settings: { initialWindowSize: 0 } });
  onTestFinished(() => session.destroy());
  const stream = session
    .request({ ":path": "/function/f" })
    .on("error", () => undefined)
    .resume();
  let received = 0;
  stream.on("data", (chunk) => (received += chunk.length));
  const [head] = await once(stream, "response");
  await router.until(0);
  await expect.poll(() => stream.closed).toBe(true);
  expect([head[":status"], received]).toEqual([200, 0]);
  expect(stream.rstCode).not.toBe(constants.NGHTTP2_NO_ERROR);
});

test("a gRPC client gets the gateway's refusals as gRPC statuses", async () => {
  const router = await RouterFixture.ready([{ pods: [], queue: { size: 0 } }]);
  const { head } = await client(router)("", { "content-type": "application/grpc" }).closed;
  expect([head["grpc-status"], decodeURI(head["grpc-message"])]).toEqual([
    "8",
    "the queue of f.default is full",
  ]);
});

test.skipIf(lacksPrograms("grpcurl"))(
  "grpcurl makes unary and streaming calls to a grpc-js pod",
  async () => {
    // Another router's lease port is a real gRPC server with reflection and streams.
    const pod = await startBerth(["serve", "router", "--workers", "1"]);
    onTestFinished(() => pod.stop());
    const pods = [{ name: "grpc", address: new URL(pod.urls.lease).host }];
    const router = await RouterFixture.ready([
      { protocol: "h2c", maxInflight: 4, routes: [{ host: "grpc.test" }], pods },
    ]);
    const grpcurl = (method, input) => {
      const options = [
        "-plaintext",
        "-authority",
        "grpc.test",
        "-H",
        `authorization: Bearer ${pod.token}`,
        "-d",
        "@",
      ];
      return runProcess(
        findProgram("grpcurl"),
        [...options, new URL(router.gateway).host, `berth.router.v1.RouterService/${method}`],
        { input },
      );
    };
    const streamed = await grpcurl("Lease", '{"renews": ["one"]} {"renews": ["two"]}');
    expect([streamed.code, streamed.stdout.match(/"(one|two)"/g)]).toEqual([0, ['"one"', '"two"']]);
    expect((await grpcurl("Acquire", '{"function": "nope"}')).stderr).toMatch(/NotFound.*unknown function/s);
    await router.until(0);
  },
);

test.each(["end", "resetAndDestroy"])(
  "an HTTP/2 connection's %s is not taken for the bytes that another client sent last",
  async (ending) => {
    const seen = [];
    const pod = await startRawPod((socket, request) => {
      seen.push(request.split(" ")[1]);
      socket.write("HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n");
    });
    const router = await RouterFixture.ready([{ pods: [pod], health: { enabled: false } }], {
      flags: { "--workers": "1" },
    });
    async function openSession() {
      const socket = connectTcp(new URL(router.gateway).port, "127.0.0.1");
      const session = connect(router.gateway, { createConnection: () => socket }).on(
        "error",
        () => undefined,
      );
      onTestFinished(() => session.destroy());
      await once(session, "remoteSettings");
      return { socket, session };
    }
    const { socket, session } = await openSession();
    await once(session.request({ ":path": "/function/f/first" }).resume(), "close");
    const other = await openSession();
    socket[ending]();
    await once(session, "close").catch(() => undefined);
    const [head] = await once(other.session.request({ ":path": "/function/f/second" }).resume(), "response");
    expect([head[":status"], seen]).toEqual([200, ["/first", "/second"]]);
  },
);
