import { connect } from "node:http2";
import { isOwnShortage } from "@berth/server";
import type { PodLabel } from "../catalog/pod-label.ts";
import { Http1Probe, type ProbeListener, USER_AGENT } from "./http1-probe.ts";

/**
 * `silent` is a pod that took the connection, or let it hang, and did not answer in time. `untried` is a
 * probe that the router lacked the means to send.
 */
export type ProbeResult = "alive" | "failing" | "silent" | "untried";

function startHttp2Probe(address: string, path: string, { onStatus, onError }: ProbeListener): () => void {
  const session = connect(`http://${address}`).on("error", onError);
  session
    .request({ ":path": path, "user-agent": USER_AGENT })
    .on("response", (headers) => onStatus(headers[":status"] ?? 500))
    .on("error", onError)
    .on("close", onError);
  return () => session.destroy();
}

function startHttp1Probe(address: string, path: string, listener: ProbeListener): () => void {
  const call = new Http1Probe(address, path, listener);
  return () => call.hangUp();
}

/** Any answer below 500 counts, so a server needs no health path. Each probe has a connection of its own. */
export function probe(
  pod: PodLabel,
  { path, timeoutMs }: { path: string; timeoutMs: number },
): Promise<ProbeResult> {
  return new Promise((resolve) => {
    const settle = (result: ProbeResult): void => {
      clearTimeout(timer);
      resolve(result);
      hangUp();
    };
    // Through an immediate, so that an answer which came while this thread was held up is read first.
    const timer = setTimeout(() => setImmediate(() => settle("silent")), timeoutMs);
    const hangUp = (pod.protocol === "h2c" ? startHttp2Probe : startHttp1Probe)(pod.address, path, {
      onStatus: (status) => settle(status < 500 ? "alive" : "failing"),
      onError: (error) => settle(isOwnShortage(error) ? "untried" : "failing"),
    });
  });
}
