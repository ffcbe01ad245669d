import { readTrailers } from "../fields.ts";
import { type Fields, hasNoBody, type ResponseHead } from "../messages.ts";
import { type LentParser, ParserPool, type ParserUser } from "./parser-pool.ts";
import { viewOf } from "./wire.ts";

/** What `onHead` returns besides a length. A length of Infinity takes the rest of the connection. */
export const CHUNKED = -1;

// What a head's callback tells llhttp.
const SKIP_BODY = 1;
const STOP_AFTER_HEAD = 2;
const CR = 13;
const LF = 10;
const SIZE_DIGITS_MAX = 5;
const HEX_VALUES = Int8Array.from({ length: 256 }, (_, byte) =>
  "0123456789abcdef".indexOf(String.fromCharCode(byte).toLowerCase()),
);

const HEAD_PARSERS = { REQUEST: new ParserPool("request head"), RESPONSE: new ParserPool("response head") };
const CHUNK_PARSERS = new ParserPool("chunks");

export interface StartLine {
  versionMajor: number;
  versionMinor: number;
  method: number;
  target: string;
  status: number;
  reason: string;
  keepAlive: boolean;
  /** It has both an Upgrade field and the matching Connection token. */
  upgrade: boolean;
}

export interface MessageListener {
  /** Returns the body's length, or CHUNKED. `line` is valid only during the call. */
  onHead(line: StartLine, fields: Fields): number;
  onBody(bytes: Buffer, start: number, end: number): void;
  onEnd(trailers: Fields | undefined): void;
  onMalformed(reason: string, isTooLarge: boolean): void;
}

/** What `onHead` returns for a final response. Undefined if it has a transfer coding other than chunked. */
export function bodyLengthOf(head: ResponseHead, method: string): number | undefined {
  if (head.isUpgrade) return Infinity;
  if (hasNoBody(method, head.status)) return 0;
  if (head.transferEncoding !== undefined) return head.transferEncoding === "chunked" ? CHUNKED : undefined;
  return head.hasLengthField ? head.length : Infinity;
}

const line: StartLine = {
  versionMajor: 0,
  versionMinor: 0,
  method: 0,
  target: "",
  status: 0,
  reason: "",
  keepAlive: false,
  upgrade: false,
};

/** Just past the first empty line, or 0. A bare LF counts, so that no parser could end the head sooner. */
function findHeadEnd(bytes: Buffer, start: number, length: number): number {
  for (let last = start + 2; last < length;) {
    const byte = bytes[last];
    if (byte === LF && bytes[bytes[last - 1] === CR ? last - 2 : last - 1] === LF) return last + 1;
    last += byte === CR || byte === LF ? 1 : 2;
  }
  return 0;
}

function isLineEnd(bytes: Buffer, at: number): boolean {
  return bytes[at] === CR && bytes[at + 1] === LF;
}

/**
 * One connection's messages, through llhttp. A body of known length is only counted off, since the parser
 * would copy it, and so are chunks for as long as they arrive whole and plain.
 */
export class MessageReader implements ParserUser {
  /** Bytes came after `stop`. */
  hasIgnoredInput = false;
  private readonly headParsers: ParserPool;
  /** Held only in the middle of a head or of a chunked body, with the pool that it came from. */
  private parser: LentParser | undefined;
  private lender = CHUNK_PARSERS;
  private remainingBytes = 0;
  private isInChunks = false;
  /** The parser is being given one whole head and nothing else. */
  private hasOnlyHead = false;
  private parserState: "busy" | "fresh" | "spent" = "busy";
  private isStopped = false;
  private earlyFields: Fields | undefined;
  private earlyTarget = "";

  constructor(
    type: "REQUEST" | "RESPONSE",
    private readonly listener: MessageListener,
  ) {
    this.headParsers = HEAD_PARSERS[type];
  }

  /** Whether only the connection's end can end the current body. */
  get isReadingToClose(): boolean {
    return this.remainingBytes === Infinity;
  }

  read(bytes: Buffer, length: number): void {
    let offset = 0;
    while (offset < length && !this.isStopped) {
      if (this.remainingBytes > 0) offset = this.countOff(bytes, offset, length);
      else if (this.isInChunks && !this.parser) offset = this.countOffChunk(bytes, offset, length);
      else offset = this.parse(bytes, offset, length);
    }
    if (offset < length) this.hasIgnoredInput = true;
  }

  /** Ignores all further input. */
  stop(): void {
    this.isStopped = true;
  }

  /** Not during a read. */
  close(): void {
    this.stop();
    this.returnParser(false);
  }

  private returnParser(isFresh: boolean): void {
    if (this.parser) this.lender.takeBack(this.parser, isFresh);
    this.parser = undefined;
  }

  private countOff(bytes: Buffer, start: number, length: number): number {
    const end = Math.min(length, start + this.remainingBytes);
    this.remainingBytes -= end - start;
    this.listener.onBody(bytes, start, end);
    if (this.remainingBytes === 0) this.listener.onEnd(undefined);
    return end;
  }

  /** Takes a size, a line end, that many bytes and a line end. At anything else, the parser takes the rest of the body. */
  private countOffChunk(bytes: Buffer, start: number, length: number): number {
    let size = 0;
    let sizeEnd = start;
    for (; sizeEnd < start + SIZE_DIGITS_MAX; sizeEnd++) {
      const digit = HEX_VALUES[bytes[sizeEnd] ?? CR] as number;
      if (digit < 0) break;
      size = 16 * size + digit;
    }
    const end = sizeEnd + 2 + size;
    if (sizeEnd === start || end + 2 > length || !isLineEnd(bytes, sizeEnd) || !isLineEnd(bytes, end))
      return this.parse(bytes, start, length);
    if (size > 0) this.listener.onBody(bytes, end - size, end);
    else this.onChunksComplete();
    return end + 2;
  }

  private parse(bytes: Buffer, start: number, length: number): number {
    const headEnd = this.parser || this.isInChunks ? 0 : findHeadEnd(bytes, start, length);
    const end = headEnd || length;
    this.hasOnlyHead = headEnd > 0;
    if (!this.parser) {
      this.lender = this.isInChunks ? CHUNK_PARSERS : this.headParsers;
      this.parser = this.lender.lend(this);
      this.parserState = "busy";
    }
    const result = this.parser.execute(viewOf(bytes, start, end));
    if (this.isStopped) return end;
    if (typeof result === "number" && this.parserState !== "busy") {
      this.returnParser(this.parserState === "fresh");
      return start + result;
    }
    // In a message that asks for an upgrade, Node reports an error only by stopping short.
    if (result !== end - start) {
      this.stop();
      const error = typeof result === "number" ? undefined : result;
      this.listener.onMalformed(error?.reason ?? "invalid chunk", error?.code === "HPE_HEADER_OVERFLOW");
    }
    return end;
  }

  onHeadersComplete(
    versionMajor: number,
    versionMinor: number,
    fields: Fields | undefined,
    method: number | undefined,
    target: string | undefined,
    status: number | undefined,
    reason: string | undefined,
    upgrade: boolean,
    keepAlive: boolean,
  ): number {
    if (this.isStopped) return STOP_AFTER_HEAD;
    line.versionMajor = versionMajor;
    line.versionMinor = versionMinor;
    line.method = method ?? 0;
    line.target = target ?? this.earlyTarget;
    line.status = status ?? 0;
    line.reason = reason ?? "";
    line.keepAlive = keepAlive;
    line.upgrade = upgrade;
    const allFields = fields ?? this.earlyFields ?? [];
    this.earlyFields = undefined;
    this.earlyTarget = "";

    const length = this.listener.onHead(line, allFields);
    if (length === CHUNKED) this.isInChunks = true;
    else this.remainingBytes = length;
    if (length === 0) this.listener.onEnd(undefined);
    this.parserState = this.hasOnlyHead && keepAlive && !upgrade ? "fresh" : "spent";
    return this.parserState === "fresh" ? SKIP_BODY : STOP_AFTER_HEAD;
  }

  onEarlyFields(fields: Fields, target: string): void {
    this.earlyFields ??= [];
    this.earlyFields.push(...fields);
    this.earlyTarget += target;
  }

  onChunk(bytes: Buffer): void {
    if (!this.isStopped) this.listener.onBody(bytes, 0, bytes.length);
  }

  onChunksComplete(): void {
    const trailers = this.earlyFields && readTrailers(this.earlyFields);
    this.earlyFields = undefined;
    this.earlyTarget = "";
    this.isInChunks = false;
    this.parserState = "spent";
    if (!this.isStopped) this.listener.onEnd(trailers);
  }
}
