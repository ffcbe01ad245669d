import { Timed } from "../../slots/deadlines.ts";
import type { PodEntry } from "../../slots/slot-desk.ts";
import { readResponseHead } from "../fields.ts";
import { CONNECT_TIMEOUT_MS, type GatewayContext } from "../gateway-context.ts";
import {
  type Fields,
  type PodCall,
  PodFailure,
  type RequestHead,
  type ResponseSink,
  UNSIZED,
} from "../messages.ts";
import {
  bodyLengthOf,
  CHUNKED,
  type MessageListener,
  MessageReader,
  type StartLine,
} from "./message-reader.ts";
import {
  CHUNKED_FIELD,
  formatRequestFields,
  UPGRADE_FIELDS,
  writeChunk,
  writeLastChunk,
} from "./message-writer.ts";
import { Wire, type WireListener } from "./wire.ts";

/** Some Python servers close idle connections after 2 s, and a request that meets their close cannot be retried. */
const IDLE_TIMEOUT_MS = 1500;
/** In a worker. Traffic spread thinly over a large fleet would otherwise leave a connection behind for each request. */
const IDLE_PODS_MAX = 1024;
const IDLE_CONNECTIONS_MAX = 8192;

let idleCount = 0;
/** The pods that have any. */
let idlePodCount = 0;

/** An HTTP/1.1 connection to a pod. It carries one call at a time, and waits in `idle` between them. */
export class PodConnection extends Timed implements WireListener, MessageListener, PodCall {
  isConnected = false;
  private readonly wire: Wire;
  private readonly reader = new MessageReader("RESPONSE", this);
  private sink: ResponseSink | undefined;
  private method = "";
  private asksUpgrade = false;
  private isChunked = false;
  private isReused = false;
  private isIdle = false;
  private isReusable = false;
  private hasRequestEnded = false;
  private hasResponseBytes = false;
  private isInterim = false;
  private hasResponseEnded = false;
  private trailers: Fields | undefined;

  private constructor(
    private readonly context: GatewayContext,
    private readonly pod: PodEntry,
    private readonly idle: PodConnection[],
  ) {
    super();
    context.deadlines.set(this, context.clock.nowMs + CONNECT_TIMEOUT_MS);
    this.wire = Wire.connect(pod, this, () => {
      context.clock.refresh();
      this.deadlineMs = Infinity;
      this.isConnected = true;
      this.sink?.onPodConnected();
    });
  }

  /** The most recently used of the idle connections, else a new one. */
  static open(
    context: GatewayContext,
    pod: PodEntry,
    idle: PodConnection[],
    sink: ResponseSink,
  ): PodConnection {
    let connection = idle.pop();
    for (; connection && connection.deadlineMs <= context.clock.nowMs; connection = idle.pop())
      connection.destroy();
    if (connection) connection.wake();
    else connection = new PodConnection(context, pod, idle);
    connection.sink = sink;
    return connection;
  }

  sendHead(head: RequestHead): void {
    this.method = head.method;
    this.asksUpgrade = head.isUpgrade;
    this.isChunked = head.length === UNSIZED;
    this.hasRequestEnded = this.hasResponseBytes = this.hasResponseEnded = false;
    const framing = this.isChunked ? CHUNKED_FIELD : head.isUpgrade ? UPGRADE_FIELDS : "";
    const host = head.host ?? this.pod.address;
    this.wire.writeText(
      `${head.method} ${head.target} HTTP/1.1\r\nHost: ${host}\r\n${formatRequestFields(head.fields)}${framing}\r\n`,
    );
  }

  sendBody(bytes: Buffer, start: number, end: number): void {
    if (this.isChunked) writeChunk(this.wire, bytes, start, end);
    else this.wire.writeBytes(bytes, start, end);
  }

  sendEnd(trailers: Fields | undefined): void {
    this.hasRequestEnded = true;
    if (this.isChunked) writeLastChunk(this.wire, trailers);
  }

  get isBehind(): boolean {
    return this.wire.isCongested;
  }

  pauseBody(): void {
    this.wire.setPaused(true);
  }

  resumeBody(): void {
    this.wire.setPaused(false);
  }

  destroy(): void {
    this.wake();
    this.sink = undefined;
    this.reader.stop();
    this.wire.destroy();
  }

  onData(bytes: Buffer, length: number): void {
    this.context.clock.refresh();
    if (!this.sink) {
      this.fail("it spoke out of turn");
      return;
    }
    this.hasResponseBytes = true;
    this.reader.read(bytes, length);
    // Only after the whole read, so that bytes past the response can never pass for the next one.
    if (this.hasResponseEnded) this.finish();
    else this.sink?.onResponseFlush();
  }

  onHead(line: StartLine, fields: Fields): number {
    if (this.hasResponseEnded) return this.reject("it answered twice");
    const head = readResponseHead(fields, line.status);
    head.reason = line.reason;
    head.isUpgrade = line.status === 101;
    this.isInterim = line.status < 200 && !head.isUpgrade;
    if (line.status < 100 || line.versionMajor !== 1) return this.reject("its status line is invalid");
    if (head.isUpgrade && !this.asksUpgrade) return this.reject("it switched protocols unasked");
    if (this.isInterim) {
      this.sink?.onInterim(head);
      return 0;
    }

    const length = bodyLengthOf(head, this.method);
    if (length === undefined) return this.reject("its Transfer-Encoding is not chunked");
    // The body that such a pod may go on to send would pass for the next response.
    const isSelfContradicting =
      line.status === 204 && (head.length > 0 || head.transferEncoding !== undefined);
    head.mayHaveTrailers = length === CHUNKED;
    head.length = length === CHUNKED || length === Infinity ? UNSIZED : length;
    this.isReusable = line.keepAlive && length !== Infinity && !isSelfContradicting;
    this.sink?.onResponseHead(head);
    return length;
  }

  onBody(bytes: Buffer, start: number, end: number): void {
    this.sink?.onResponseBody(bytes, start, end);
  }

  onEnd(trailers: Fields | undefined): void {
    if (this.isInterim || this.hasResponseEnded) return;
    this.hasResponseEnded = true;
    this.trailers = trailers;
  }

  onMalformed(reason: string): void {
    this.reject(`its response is malformed: ${reason}`);
  }

  onPeerEnd(): void {
    this.context.clock.refresh();
    if (this.reader.isReadingToClose) this.finish();
    else this.fail("it closed the connection");
  }

  onDrain(): void {
    this.context.clock.refresh();
    this.sink?.onPodDrained();
  }

  /** A pod that refuses a body often answers before it closes, so the reading goes on. */
  onWriteFailure(): void {
    this.hasRequestEnded = false;
  }

  onClose(error: Error | undefined): void {
    this.context.clock.refresh();
    this.fail((error as NodeJS.ErrnoException | undefined)?.code ?? "the connection closed");
    this.reader.close();
    this.context.deadlines.clear(this);
  }

  onDeadline(): void {
    this.fail(`no connection within ${CONNECT_TIMEOUT_MS} ms`);
  }

  /** It must have left `idle` by now. */
  private wake(): void {
    if (this.isIdle) idleCount--;
    if (this.isIdle && this.idle.length === 0) idlePodCount--;
    this.isIdle = false;
    this.deadlineMs = Infinity;
  }

  /** Gives up on the input. A response that was already whole still counts. */
  private reject(detail: string): number {
    this.isReusable = false;
    this.reader.stop();
    if (!this.hasResponseEnded) this.fail(detail);
    return 0;
  }

  private finish(): void {
    const { sink, context, trailers } = this;
    if (!sink) return;
    this.sink = this.trailers = undefined;
    const isClean = this.isReusable && this.hasRequestEnded && this.wire.socket.writableLength === 0;
    const isPodsFirst = this.idle.length === 0;
    if (isClean && idleCount < IDLE_CONNECTIONS_MAX && !(isPodsFirst && idlePodCount >= IDLE_PODS_MAX)) {
      idleCount++;
      if (isPodsFirst) idlePodCount++;
      this.isReused = this.isIdle = true;
      this.wire.setPaused(false);
      this.idle.push(this);
      context.deadlines.set(this, context.clock.nowMs + IDLE_TIMEOUT_MS);
    } else {
      this.destroy();
    }
    sink.onResponseEnd(trailers);
  }

  private fail(detail: string): void {
    const { sink } = this;
    const place = this.isIdle ? this.idle.indexOf(this) : -1;
    if (place >= 0) this.idle.splice(place, 1);
    this.destroy();
    const lost = this.isReused && !this.hasResponseBytes ? PodFailure.Stale : PodFailure.Broken;
    sink?.onPodFailure(this.isConnected ? lost : PodFailure.NotDelivered, detail);
  }
}
