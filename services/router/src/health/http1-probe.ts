import { splitAddress } from "../catalog/names.ts";
import { readResponseHead } from "../gateway/fields.ts";
import {
  bodyLengthOf,
  type MessageListener,
  MessageReader,
  type StartLine,
} from "../gateway/http1/message-reader.ts";
import { Wire, type WireListener } from "../gateway/http1/wire.ts";
import type { Fields } from "../gateway/messages.ts";

export const USER_AGENT = "berth-probe";
/** Reading a short answer to its end spares the pod a reset, which many servers log. */
const BODY_WAIT_MS = 1000;

/** The first call settles the probe. More may follow. */
export interface ProbeListener {
  onStatus(status: number): void;
  onError(error?: unknown): void;
}

/** One GET on the gateway's own connection and parser, which cost far less than Node's HTTP client. */
export class Http1Probe implements WireListener, MessageListener {
  private readonly wire: Wire;
  private readonly reader = new MessageReader("RESPONSE", this);
  private hasAnswer = false;
  private bodyTimer: NodeJS.Timeout | undefined;

  constructor(
    address: string,
    path: string,
    private readonly listener: ProbeListener,
  ) {
    const request = `GET ${path} HTTP/1.1\r\nHost: ${address}\r\nUser-Agent: ${USER_AGENT}\r\nConnection: close\r\n\r\n`;
    this.wire = Wire.connect(splitAddress(address), this, () => this.wire.writeText(request));
  }

  hangUp(): void {
    if (!this.hasAnswer) this.close();
  }

  onData(bytes: Buffer, length: number): void {
    this.reader.read(bytes, length);
    if (this.hasAnswer && !this.wire.socket.destroyed)
      this.bodyTimer ??= setTimeout(() => this.close(), BODY_WAIT_MS).unref();
  }

  onHead({ status }: StartLine, fields: Fields): number {
    if (status < 200) return 0;
    this.hasAnswer = true;
    this.listener.onStatus(status);
    return bodyLengthOf(readResponseHead(fields, status), "GET") ?? Infinity;
  }

  onEnd(): void {
    if (this.hasAnswer) this.close();
  }

  onMalformed(): void {
    this.close();
  }

  onPeerEnd(): void {
    this.close();
  }

  onClose(error: Error | undefined): void {
    clearTimeout(this.bodyTimer);
    this.reader.close();
    if (!this.hasAnswer) this.listener.onError(error);
  }

  onBody(): void {}
  onDrain(): void {}
  onWriteFailure(): void {}

  private close(): void {
    this.reader.stop();
    this.wire.destroy();
  }
}
