import { createRequire } from "node:module";
import * as net from "node:net";

// Everything that the router takes from Node beyond its public API.

export interface HttpParser {
  initialize(type: number, resource: object, headerBytesMax: number, leniency: number): void;
  /** How many bytes it took, or why it stopped. */
  execute(bytes: Buffer): number | (Error & { code: string; reason: string });
  close(): void;
  [callback: number]: unknown;
}

type Constant =
  | "REQUEST"
  | "RESPONSE"
  | "kOnMessageBegin"
  | "kOnHeaders"
  | "kOnHeadersComplete"
  | "kOnBody"
  | "kOnMessageComplete";

const common: { HTTPParser: (new () => HttpParser) & Record<Constant, number>; methods: string[] } =
  createRequire(import.meta.url)("_http_common");

/** Node's build of llhttp. */
export const { HTTPParser } = common;

/** By llhttp's numbers, which put other protocols' methods between SOURCE and QUERY. */
export const METHODS: readonly (string | undefined)[] = Object.assign(common.methods.slice(0, 34), {
  46: "QUERY",
});

export interface TcpHandle {
  readonly fd: number;
  setNoDelay(enable: boolean): number;
  setKeepAlive(enable: boolean, delaySeconds: number): number;
  close(): void;
  onconnection: (error: number, client: TcpHandle | undefined) => void;
}

export function handleOf(owner: net.Socket | net.Server): TcpHandle {
  return (owner as unknown as { _handle: TcpHandle })._handle;
}

/** A program that sends its parent the sockets that it inherited after its IPC channel. */
export const RETURN_SOCKETS_SCRIPT = `
  for (let index = 0; index < process.argv[1]; index++) {
    process.send(index, require("node:net")._createServerHandle(null, null, null, 4 + index));
  }
  process.on("disconnect", () => process.exit());`;

export interface ByteReader {
  onRead(length: number): void;
}

interface ReadingHandle extends TcpHandle {
  readonly bytesRead: number;
  onread: (this: ReadingHandle) => unknown;
  reader: ByteReader;
  bytesTaken: number;
  useUserBuffer(buffer: Buffer): void;
}

let onReadInNode: ReadingHandle["onread"];

function onReadDirectly(this: ReadingHandle): unknown {
  const length = this.bytesRead - this.bytesTaken;
  // No new bytes means the end or an error, which are the socket's to handle.
  if (length === 0) return onReadInNode.call(this);
  this.bytesTaken += length;
  return void this.reader.onRead(length);
}

/**
 * Passes reads into a socket's `onread` buffer straight to a reader, from before the first. With thousands of
 * connections, the way through the socket and its two stream states is mostly cache misses.
 */
export function readDirectly(socket: net.Socket, reader: ByteReader): void {
  const handle = handleOf(socket) as ReadingHandle;
  onReadInNode ??= handle.onread;
  handle.reader = reader;
  handle.bytesTaken = 0;
  handle.onread = onReadDirectly;
}

/** Must come before anything else reads from the handle. Its bytes would make the end look like more input. */
export function stopReadingDirectly(socket: net.Socket): void {
  (handleOf(socket) as ReadingHandle).onread = onReadInNode;
}

/** `readDirectly` for a socket that could not be given a buffer when it was made, as under a TLS server. */
export function readDirectlyInto(socket: net.Socket, buffer: Buffer, reader: ByteReader): void {
  (handleOf(socket) as ReadingHandle).useUserBuffer(buffer);
  readDirectly(socket, reader);
  socket.resume();
}

/** Servers have no `onread` option, without which every read would allocate. */
export function socketFor(handle: TcpHandle, onread: net.OnReadOpts): net.Socket {
  return new net.Socket({
    handle: handle as unknown,
    onread,
    allowHalfOpen: true,
    manualStart: true,
  } as net.SocketConstructorOpts);
}
