import { createPublicKey, diffieHellman, generateKeyPairSync, hash, type KeyObject } from "node:crypto";
import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { connect, createSecureContext, createServer, type Server, type TLSSocket } from "node:tls";
import type { PeerMessage } from "@berth/api/router-peer";
import { type Logger, listenError, messageOf } from "@berth/server";
import { splitAddress } from "../catalog/names.ts";
import { type ByteReader, readDirectlyInto } from "../node-internals.ts";
import { decodePeerMessage, encodePeerMessage } from "./peer-codec.ts";
import type { Link, LinkListener, Network, Outgoing } from "./ports.ts";
import type { Member } from "./view.ts";

/** With only this suite no certificate can stand in for the shared key, which TLS 1.3 would allow. */
const TLS_OPTIONS = { ciphers: "ECDHE-PSK-CHACHA20-POLY1305", maxVersion: "TLSv1.2" } as const;
const LENGTH_BYTES = 4;
/** Room to restate about a million slots. */
const MESSAGE_MAX_BYTES = 128 * 1024 * 1024;
/** Room for a ping. */
const STRANGER_MESSAGE_MAX_BYTES = 256 * 1024;
const CONNECTIONS_MAX = 256;
const SILENCE_MAX_MS = 10_000;
const LAST_WORDS_MS = 500;

/** What only the holders of these two keys can work out. Undefined if `peer` is no key. */
function sharedKey(privateKey: KeyObject, peer: string): Buffer | undefined {
  if (!/^[0-9a-f]{64}$/.test(peer)) return undefined;
  try {
    const key = { kty: "OKP", crv: "X25519", x: Buffer.from(peer, "hex").toString("base64url") };
    const publicKey = createPublicKey({ key, format: "jwk" });
    return hash("sha256", diffieHellman({ privateKey, publicKey }), "buffer");
  } catch {
    return undefined;
  }
}

/** All links read into this. It takes a whole TLS record. */
const input = Buffer.allocUnsafeSlow(16 * 1024);

class PeerLink implements Link, ByteReader {
  /** A socket's own timeout would move a timer with every message. */
  private readonly watchdog = setInterval(() => this.closeIfSilent(), SILENCE_MAX_MS).unref();
  private hasHeard = false;
  private chunks: Buffer[] = [];
  private bufferedBytes = 0;
  private neededBytes = LENGTH_BYTES;

  constructor(
    readonly socket: TLSSocket,
    readonly peer: string,
    private readonly listener: LinkListener,
  ) {
    readDirectlyInto(socket, input, this);
    socket.setNoDelay(true).on("close", () => {
      clearInterval(this.watchdog);
      listener.onClose(this);
    });
  }

  get isClosed(): boolean {
    return this.socket.destroyed;
  }

  send(message: Outgoing): void {
    if (!this.socket.writable) return;
    const body = encodePeerMessage(message);
    const frame = Buffer.allocUnsafe(LENGTH_BYTES + body.length);
    frame.writeUInt32BE(body.length);
    frame.set(body, LENGTH_BYTES);
    this.socket.write(frame);
    if (this.socket.writableLength > this.bytesMax) this.close();
  }

  close(): void {
    this.socket.destroy();
  }

  private get bytesMax(): number {
    return this.listener.knows(this.peer) ? MESSAGE_MAX_BYTES : STRANGER_MESSAGE_MAX_BYTES;
  }

  private closeIfSilent(): void {
    if (!this.hasHeard) this.close();
    this.hasHeard = false;
  }

  onRead(length: number): void {
    this.hasHeard = true;
    const end = this.bufferedBytes + length;
    let bytes = input;
    let start = 0;
    if (this.bufferedBytes > 0) {
      this.chunks.push(Buffer.copyBytesFrom(input, 0, length));
      this.bufferedBytes = end;
      if (end < this.neededBytes) return;
      bytes = Buffer.concat(this.chunks.splice(0));
    }
    while (start < end && !this.isClosed) {
      this.neededBytes = LENGTH_BYTES + (end - start < LENGTH_BYTES ? 0 : bytes.readUInt32BE(start));
      if (this.neededBytes > this.bytesMax) this.socket.destroy(new Error("a message is too large"));
      if (end - start < this.neededBytes) break;
      const message = this.decode(bytes.subarray(start + LENGTH_BYTES, start + this.neededBytes));
      if (message) this.listener.onMessage(this, message);
      start += this.neededBytes;
    }
    this.bufferedBytes = end - start;
    if (start < end) this.chunks.push(Buffer.copyBytesFrom(bytes, start, end - start));
  }

  private decode(bytes: Buffer): PeerMessage | undefined {
    try {
      return decodePeerMessage(bytes);
    } catch (error) {
      return void this.socket.destroy(error as Error);
    }
  }
}

/**
 * Connections between replicas. Each replica's id is an X25519 public key, and each pair runs TLS on the
 * key that they derive from the two. So the right to write the Lease is all that admits a replica.
 */
export class PeerNetwork implements Network {
  private readonly server: Server;
  private readonly secureContext = createSecureContext(TLS_OPTIONS);
  private readonly links = new Set<PeerLink>();
  private identity: { id: string; privateKey: KeyObject; listener: LinkListener } | undefined;

  constructor(private readonly log: Logger) {
    const callers = new WeakMap<TLSSocket, { peer: string; identity: unknown }>();
    const pskCallback = (socket: TLSSocket, peer: string): Buffer | null => {
      callers.set(socket, { peer, identity: this.identity });
      return (this.identity && sharedKey(this.identity.privateKey, peer)) ?? null;
    };
    this.server = createServer(
      { ...TLS_OPTIONS, pskCallback, handshakeTimeout: SILENCE_MAX_MS },
      (socket) => {
        // A resumed session skips the callback, and so names nobody.
        const caller = callers.get(socket);
        if (caller && caller.identity === this.identity) this.open(socket, caller.peer);
        else socket.destroy();
      },
    );
    this.server.maxConnections = CONNECTIONS_MAX;
    this.server.on("tlsClientError", (_, socket) => socket.destroy());
  }

  /** Returns the port. */
  async listen(address: { host: string; port: number }): Promise<number> {
    await once(this.server.listen(address), "listening").catch((cause: unknown) =>
      Promise.reject(listenError(cause, { ...address, flag: "--peer-port" })),
    );
    this.server.on("error", (err) => this.log.error({ err }, "could not accept a replica's connection"));
    return (this.server.address() as AddressInfo).port;
  }

  identify(listener: LinkListener): string {
    this.closeLinks();
    const { publicKey, privateKey } = generateKeyPairSync("x25519");
    const id = Buffer.from(publicKey.export({ format: "jwk" }).x as string, "base64url").toString("hex");
    this.identity = { id, privateKey, listener };
    return id;
  }

  dial({ id, address }: Member): Link {
    const { identity, secureContext } = this;
    const psk = identity && sharedKey(identity.privateKey, id);
    const socket = connect({
      ...splitAddress(address),
      secureContext,
      pskCallback: () => (psk ? { psk, identity: identity.id } : null),
      // There is no certificate to check.
      checkServerIdentity: () => undefined,
    });
    return this.open(socket, id);
  }

  closeLinks(): void {
    for (const link of this.links) link.close();
  }

  /** Lets what has been sent arrive first. */
  async stop(): Promise<void> {
    this.server.close();
    const timer = setTimeout(() => this.closeLinks(), LAST_WORDS_MS);
    const closed = [...this.links].map(
      ({ socket }) => new Promise((resolve) => socket.end().on("close", resolve)),
    );
    this.identity = undefined;
    await Promise.all(closed);
    clearTimeout(timer);
  }

  private open(socket: TLSSocket, peer: string): Link {
    const link = new PeerLink(socket, peer, this.identity?.listener as LinkListener);
    this.links.add(link);
    socket.on("close", () => this.links.delete(link));
    socket.on("error", (error) => this.log.debug(`a connection to a replica failed: ${messageOf(error)}`));
    return link;
  }
}
