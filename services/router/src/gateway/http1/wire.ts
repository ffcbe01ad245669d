import { writeSync } from "node:fs";
import { connect, type OnReadOpts, type Socket } from "node:net";
import type { TLSSocket } from "node:tls";
import type { HostPort } from "../../catalog/names.ts";
import {
  type ByteReader,
  handleOf,
  readDirectly,
  socketFor,
  stopReadingDirectly,
  type TcpHandle,
} from "../../node-internals.ts";

export const READ_MAX_BYTES = 128 * 1024;
/** Past this, a body goes to the kernel from where it lies. */
const COPY_MAX_BYTES = 16 * 1024;
/** Up to this, a loop is quicker than a call out of JavaScript. */
const LOOP_MAX_BYTES = 32;
const BACKLOG_MAX_BYTES = 32 * 1024;
const SENDS_AT_ONCE_MAX = 64;

// A thread handles one event at a time, so all its connections share one buffer each way.
// They lie in one block, so that bytes move between them without a view being made.
const block = Buffer.allocUnsafeSlow(5 * READ_MAX_BYTES);
const input = block.subarray(0, READ_MAX_BYTES);
const output = block.subarray(READ_MAX_BYTES);
/** The callback gets only what comes after HTTP/2 has let a socket go. */
const INTO_INPUT: OnReadOpts = { buffer: input, callback: () => true };
let outputLength = 0;
/** Whose bytes lie in the output, in order, and where each one's end. */
const outputOwners: (Wire | undefined)[] = [];
const outputEnds: number[] = [];
let outputCount = 0;
let isSendScheduled = false;

const shortViews = new Array<Buffer | undefined>(2048).fill(undefined);

/** `bytes.subarray`, remembered for short reads, where making a view is a large part of the cost. */
export function viewOf(bytes: Buffer, start: number, end: number): Buffer {
  if (bytes !== input || start > 0 || end >= shortViews.length) return bytes.subarray(start, end);
  shortViews[end] ??= input.subarray(0, end);
  return shortViews[end];
}

/** Bytes that stay valid. Those in the shared buffers are copied, and so are a few that would keep a large buffer alive. */
export function keepBytes(bytes: Buffer, start: number, end: number): Buffer {
  const part = bytes.subarray(start, end);
  return bytes.buffer === block.buffer || 8 * part.length < bytes.buffer.byteLength
    ? Buffer.from(part)
    : part;
}

export interface WireListener {
  /** The bytes are valid only during the call. */
  onData(bytes: Buffer, length: number): void;
  onPeerEnd(): void;
  /** Everything that was held back has been sent. */
  onDrain(): void;
  /** Later writes are dropped. What the peer sent before may still arrive. */
  onWriteFailure(): void;
  onClose(error: Error | undefined): void;
}

/**
 * A connection without the cost of Node's streams. Reads land in a shared buffer. Writes gather until
 * the loop has read what is ready and then go straight to the kernel in a run, which wakes the peers
 * less often. Only what the kernel does not take at once goes through the socket's own queue.
 */
export class Wire implements ByteReader {
  /** Below zero under TLS, whose bytes must go through the socket. */
  private descriptor = -1;
  private backlogBytes = 0;
  private isWritable = true;
  private isPaused = false;
  private error: Error | undefined;

  private constructor(
    public listener: WireListener,
    readonly socket: Socket,
    private readonly isToPod = false,
  ) {
    socket
      .on("end", () => this.listener.onPeerEnd())
      .on("error", (error) => {
        this.error = error;
      })
      .on("close", () => this.listener.onClose(this.error));
  }

  static accept(handle: TcpHandle, listener: WireListener): Wire {
    const wire = new Wire(listener, socketFor(handle, INTO_INPUT));
    wire.bypassSocket();
    wire.socket.resume();
    return wire;
  }

  static secure(socket: TLSSocket, listener: WireListener): Wire {
    const wire = new Wire(listener, socket);
    socket.on("data", (bytes: Buffer) => wire.listener.onData(bytes, bytes.length));
    return wire;
  }

  static connect({ host, port }: HostPort, listener: WireListener, onConnected: () => void): Wire {
    const wire = new Wire(
      listener,
      connect({ host, port, onread: INTO_INPUT, noDelay: true, allowHalfOpen: true }),
      true,
    );
    wire.socket.once("connect", () => {
      wire.bypassSocket();
      onConnected();
    });
    return wire;
  }

  /** If so, `onDrain` follows. */
  get isCongested(): boolean {
    return this.backlogBytes > BACKLOG_MAX_BYTES;
  }

  onRead(length: number): void {
    this.listener.onData(input, length);
  }

  /** One byte a character, as HTTP's heads are read. */
  writeText(text: string): void {
    this.reserve(text.length);
    if (text.length > LOOP_MAX_BYTES) output.write(text, outputLength, "latin1");
    else for (let at = 0; at < text.length; at++) output[outputLength + at] = text.charCodeAt(at);
    this.commit(text.length);
  }

  writeBytes(bytes: Buffer, start: number, end: number): void {
    if (end - start > COPY_MAX_BYTES) {
      Wire.sendOutput();
      this.send(bytes, start, end);
    } else {
      this.reserve(end - start);
      if (end - start <= LOOP_MAX_BYTES)
        for (let at = start; at < end; at++) output[outputLength + at - start] = bytes[at] as number;
      else if (bytes === input) block.copyWithin(READ_MAX_BYTES + outputLength, start, end);
      else bytes.copy(output, outputLength, start, end);
      this.commit(end - start);
    }
  }

  setPaused(isPaused: boolean): void {
    if (isPaused === this.isPaused) return;
    this.isPaused = isPaused;
    if (isPaused) this.socket.pause();
    else this.socket.resume();
  }

  /** Gives the socket to another reader, which first gets these bytes. The listener gets no more. */
  handOver(unread: Buffer): Socket {
    if (this.descriptor >= 0) stopReadingDirectly(this.socket);
    // Paused, so that the bytes stay put until they are read.
    this.socket.removeAllListeners("data").pause().unshift(Buffer.from(unread));
    return this.socket;
  }

  /** Sends what is left, then the end of the stream. */
  end(): void {
    Wire.sendOutput();
    this.isWritable = false;
    this.socket.end();
  }

  /** For a peer that has no more to say: closes at once, unless something is still on its way to the kernel. */
  close(): void {
    Wire.sendOutput();
    if (this.backlogBytes === 0) this.socket.destroy();
    else this.end();
  }

  destroy(): void {
    Wire.sendOutput();
    this.socket.destroy();
  }

  /** Closes so that the peer sees an error, where TLS allows. */
  reset(): void {
    Wire.sendOutput();
    if (this.descriptor >= 0) this.socket.resetAndDestroy();
  }

  private bypassSocket(): void {
    this.descriptor = handleOf(this.socket).fd;
    readDirectly(this.socket, this);
  }

  private reserve(length: number): void {
    const isRunOver = outputCount >= SENDS_AT_ONCE_MAX && outputOwners[outputCount - 1] !== this;
    if (isRunOver || outputLength + length > output.length) Wire.sendOutput();
  }

  private commit(length: number): void {
    outputLength += length;
    if (outputCount === 0 || outputOwners[outputCount - 1] !== this) outputOwners[outputCount++] = this;
    outputEnds[outputCount - 1] = outputLength;
    if (!isSendScheduled) setImmediate(Wire.sendScheduled);
    isSendScheduled = true;
  }

  private static sendScheduled(): void {
    isSendScheduled = false;
    Wire.sendOutput();
  }

  private static sendOutput(): void {
    // A pod idles until it has its next request, which holds up everyone who waits. An answer holds up one caller.
    Wire.sendOutputOf(true);
    Wire.sendOutputOf(false);
    outputCount = outputLength = 0;
  }

  private static sendOutputOf(isToPod: boolean): void {
    for (let index = 0, start = 0; index < outputCount; start = outputEnds[index++] as number) {
      const wire = outputOwners[index];
      if (wire?.isToPod !== isToPod) continue;
      wire.send(output, start, outputEnds[index] as number);
      outputOwners[index] = undefined;
    }
  }

  private send(bytes: Buffer, start: number, end: number): void {
    // A closed socket's descriptor may already belong to another connection.
    if (!this.isWritable || !handleOf(this.socket)) return;
    let sent = 0;
    if (this.backlogBytes === 0 && this.descriptor >= 0) {
      try {
        sent = writeSync(this.descriptor, bytes, start, end - start);
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== "EAGAIN") {
          this.isWritable = false;
          process.nextTick(() => this.listener.onWriteFailure());
          return;
        }
      }
    }
    if (start + sent < end) this.sendLater(keepBytes(bytes, start + sent, end));
  }

  private sendLater(bytes: Buffer): void {
    this.backlogBytes += bytes.length;
    this.socket.write(bytes, (error) => {
      this.backlogBytes -= bytes.length;
      if (!error && this.backlogBytes === 0) this.listener.onDrain();
    });
  }
}
