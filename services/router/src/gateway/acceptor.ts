import type { Socket } from "node:net";
import type { TLSSocket } from "node:tls";
import { HTTP2_PREFACE_START } from "@berth/server";
import type { TcpHandle } from "../node-internals.ts";
import { Timed } from "../slots/deadlines.ts";
import type { GatewayContext } from "./gateway-context.ts";
import { ClientConnection } from "./http1/client-connection.ts";
import { Wire, type WireListener } from "./http1/wire.ts";
import { createHttp2Acceptor } from "./http2/client-session.ts";
import type { Peer } from "./http2/client-stream.ts";
import type { OpenRequest } from "./messages.ts";

/** While draining, a connection that was just accepted gets this long to send its request. */
const DRAIN_GRACE_MS = 250;

function peerOf(socket: Socket, isSecure: boolean): Peer {
  return { address: (socket.remoteAddress ?? "unknown").replace(/^::ffff:(?=\d+\.)/, ""), isSecure };
}

/** A connection whose first bytes have yet to tell HTTP/1 from HTTP/2. */
class NewConnection extends Timed implements WireListener {
  private readonly wire: Wire;
  private start: Buffer | undefined;

  constructor(
    private readonly acceptor: Acceptor,
    source: TcpHandle | TLSSocket,
    private readonly isSecure: boolean,
  ) {
    super();
    const { context } = acceptor;
    this.wire = isSecure ? Wire.secure(source as TLSSocket, this) : Wire.accept(source as TcpHandle, this);
    context.connections.add(this);
    context.deadlines.set(this, context.clock.refresh() + context.clientTimeoutMs);
  }

  drain(): void {
    const { context } = this.acceptor;
    context.deadlines.set(this, context.clock.nowMs + DRAIN_GRACE_MS);
  }

  onData(latest: Buffer, length: number): void {
    const { acceptor, wire } = this;
    const bytes = this.start
      ? Buffer.concat([this.start, latest.subarray(0, length)])
      : latest.subarray(0, length);
    const mayBeHttp2 = HTTP2_PREFACE_START.startsWith(
      bytes.toString("latin1", 0, HTTP2_PREFACE_START.length),
    );
    if (mayBeHttp2 && bytes.length < HTTP2_PREFACE_START.length) {
      this.start = Buffer.from(bytes);
      return;
    }
    this.onClose();
    const peer = peerOf(wire.socket, this.isSecure);
    if (mayBeHttp2) {
      acceptor.acceptHttp2(wire.handOver(bytes), peer);
    } else {
      wire.listener = new ClientConnection(
        acceptor.context,
        wire,
        acceptor.open,
        peer.address,
        peer.isSecure,
      );
      wire.listener.onData(bytes, bytes.length);
    }
  }

  onClose(): void {
    this.acceptor.context.deadlines.clear(this);
    this.acceptor.context.connections.delete(this);
  }

  onPeerEnd(): void {
    this.wire.destroy();
  }

  onDeadline(): void {
    this.wire.destroy();
  }

  onDrain(): void {}
  onWriteFailure(): void {}
}

/** Takes the gateway's connections, in either version of HTTP. */
export class Acceptor {
  readonly acceptHttp2: (socket: Socket, peer: Peer) => void;

  constructor(
    readonly context: GatewayContext,
    readonly open: OpenRequest,
  ) {
    this.acceptHttp2 = createHttp2Acceptor(context, open);
  }

  acceptPlain(handle: TcpHandle): void {
    new NewConnection(this, handle, false);
  }

  acceptSecure(socket: TLSSocket): void {
    if (socket.alpnProtocol === "h2") this.acceptHttp2(socket, peerOf(socket, true));
    else new NewConnection(this, socket, true);
  }
}
