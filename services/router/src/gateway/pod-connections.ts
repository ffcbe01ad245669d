import type { PodEntry } from "../slots/slot-desk.ts";
import type { GatewayContext } from "./gateway-context.ts";
import { PodConnection } from "./http1/pod-connection.ts";
import { PodSession } from "./http2/pod-stream.ts";
import type { PodCall, ResponseSink } from "./messages.ts";

interface Pool {
  readonly pod: PodEntry;
  readonly idle: PodConnection[];
  session: PodSession | undefined;
}

/** A worker's connections, by pod. A pod never inherits another's, even at the same address; those just expire. */
export class PodConnections {
  private readonly pools: (Pool | undefined)[] = [];

  open(context: GatewayContext, pod: PodEntry, sink: ResponseSink): PodCall {
    let pool = this.pools[pod.row];
    if (pool?.pod !== pod) {
      pool = { pod, idle: [], session: undefined };
      this.pools[pod.row] = pool;
    }
    if (pod.protocol === "http1") return PodConnection.open(context, pod, pool.idle, sink);
    if (!pool.session?.isUsable) pool.session = new PodSession(context, pod);
    return pool.session.open(sink);
  }

  /** One stale connection means that those which have been idle for longer are stale too. */
  closeIdle(pod: PodEntry): void {
    const idle = this.pools[pod.row]?.idle ?? [];
    while (idle.length > 0) idle.pop()?.destroy();
  }
}
