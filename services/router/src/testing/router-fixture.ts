import { once } from "node:events";
import { renameSync, writeFileSync } from "node:fs";
import { connect, createServer, type Socket } from "node:net";
import { join } from "node:path";
import { PodState, RouterService } from "@berth/api/router";
import { createApiClient, createLeaseClient, type LeaseClient } from "@berth/client";
import { type RunningServer, startServer } from "@berth/server/run";
import { resolveSettings, type SettingSources, serverSettings } from "@berth/server/settings";
import {
  repositoryRoot,
  scratchFolder,
  startTestPod,
  TEST_TOKEN,
  type TestPod,
  type TestPodOptions,
  waitFor,
} from "@berth/testkit";
import type { Client } from "@connectrpc/connect";
import { expect, onTestFinished } from "vitest";
import { Router } from "../router.ts";
import { routerSettings } from "../settings.ts";

interface PodLike {
  readonly name: string;
  readonly address: string;
}

export type FunctionEntry = Record<string, unknown> & { readonly pods: readonly PodLike[] };

/** Pods that stop when the test ends. */
export function startPods(count: number, options?: TestPodOptions): Promise<TestPod[]> {
  return Promise.all(
    Array.from({ length: count }, async () => {
      const pod = await startTestPod(options);
      onTestFinished(() => pod.stop());
      return pod;
    }),
  );
}

/** A pod that answers each request's first bytes however it likes, and passes its probes. */
export async function startRawPod(answer: (socket: Socket, request: string) => void): Promise<PodLike> {
  const server = createServer((socket) => {
    socket.on("error", () => undefined).setEncoding("latin1");
    socket.on("data", (text: string) =>
      text.startsWith("GET /_/health") ? socket.end("HTTP/1.1 404 No\r\n\r\n") : answer(socket, text),
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return { name: "raw", address: `127.0.0.1:${(server.address() as { port: number }).port}` };
}

/** A real router with real workers, in this process. It stops when the test ends. Functions are called f unless named. */
export class RouterFixture {
  readonly file = join(scratchFolder(), "functions.json");
  router!: Router;
  server!: RunningServer;
  api!: Client<typeof RouterService>;
  gateway = "";

  static async start(
    functions: readonly FunctionEntry[],
    { flags, env }: SettingSources = {},
  ): Promise<RouterFixture> {
    const fixture = new RouterFixture();
    fixture.write(functions);
    const defaults = {
      "--port": "0",
      "--api-port": "0",
      "--lease-port": "0",
      "--workers": "2",
      "--drain-timeout": "0",
    };
    const settings = resolveSettings(
      { ...routerSettings, ...serverSettings },
      { flags: { ...defaults, "--functions": fixture.file, ...flags }, env: { LOG_LEVEL: "error", ...env } },
    );
    const workerFile = join(repositoryRoot, "dist/router-worker.js");
    const start = async (context: Parameters<typeof Router.start>[1]): Promise<Router> => {
      fixture.router = await Router.start(settings, context, { workerFile });
      return fixture.router;
    };
    fixture.server = await startServer(settings, [start], { adminToken: TEST_TOKEN });
    onTestFinished(async () => {
      await fixture.server.stop();
      // The router replaces a worker so quickly that a test would seldom notice.
      expect(fixture.router.workers.crashes, "workers that crashed").toBe(0);
    });
    fixture.gateway = `${fixture.server.urls.gateway}`;
    fixture.api = createApiClient(RouterService, { url: fixture.server.urls.api, token: TEST_TOKEN });
    return fixture;
  }

  /** Also waits until every pod has passed its probe. */
  static async ready(functions: readonly FunctionEntry[], sources?: SettingSources): Promise<RouterFixture> {
    const fixture = await RouterFixture.start(functions, sources);
    await waitFor("the pods' probes", async () =>
      (await fixture.states()).every((state) => state === "IDLE"),
    );
    return fixture;
  }

  write(functions: readonly FunctionEntry[]): void {
    const entries = functions.map(({ pods, ...settings }) => ({
      name: "f",
      maxInflight: 1,
      ...settings,
      pods: pods.map(({ name, address }) => ({ name, address })),
    }));
    writeFileSync(`${this.file}.new`, JSON.stringify({ functions: entries }));
    renameSync(`${this.file}.new`, this.file);
  }

  call(rest = "", init?: RequestInit): Promise<Response> {
    return fetch(`${this.gateway}/function/f${rest}`, init);
  }

  /** Reads the answer to its end. */
  async status(rest = "", init?: RequestInit): Promise<number> {
    const response = await this.call(rest, init);
    await response.arrayBuffer();
    return response.status;
  }

  async states(): Promise<string[]> {
    return (await this.api.listPods({})).pods.map(({ state }) => PodState[state]);
  }

  /** Slots in use and waiters, over all functions. */
  async usage(): Promise<{ running: number; waiting: number }> {
    const [{ pods }, { functions }] = await Promise.all([this.api.listPods({}), this.api.listFunctions({})]);
    return {
      running: pods.reduce((total, { activeConnections }) => total + activeConnections, 0),
      waiting: functions.reduce((total, { queueDepth }) => total + queueDepth, 0),
    };
  }

  async until(running: number, waiting = 0): Promise<void> {
    await waitFor(
      `${running} running and ${waiting} waiting`,
      async () => {
        const usage = await this.usage();
        return usage.running === running && usage.waiting === waiting;
      },
      20_000,
    );
  }

  async metrics(): Promise<string> {
    return (
      await fetch(`${this.server.urls.api}/metrics`, { headers: { authorization: `Bearer ${TEST_TOKEN}` } })
    ).text();
  }

  leases(token = TEST_TOKEN): LeaseClient {
    const client = createLeaseClient({ url: `${this.server.urls.lease}`, token });
    onTestFinished(() => client.close());
    return client;
  }

  /** A bare connection to the gateway, with all that it has received. */
  open(text = ""): { socket: Socket; received: string; closed: Promise<string> } {
    const socket = connect(Number(new URL(this.gateway).port), "127.0.0.1").setEncoding("latin1");
    const closed = new Promise<string>((resolve) => socket.on("close", () => resolve(connection.received)));
    const connection = { socket, received: "", closed };
    socket.on("error", () => undefined).write(text, "latin1");
    socket.on("data", (data) => {
      connection.received += data;
    });
    onTestFinished(() => void socket.destroy());
    return connection;
  }
}
