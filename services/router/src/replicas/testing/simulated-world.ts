import { PeerMessageSchema, SlotStep } from "@berth/api/router-peer";
import { exponential, seededRandom } from "@berth/testkit";
import { create } from "@bufbuild/protobuf";
import type { Beat, LeaseChange, LeaseState, Link, LinkListener, Network, Outgoing } from "../ports.ts";
import { LEASE_WRITE_TIMEOUT_MS } from "../timing.ts";
import { type Member, NO_VIEW } from "../view.ts";

const RETRANSMIT_MS = 200;

/** A process in the simulation. */
export interface Host {
  readonly address: string;
  isDead: boolean;
  pausedUntilMs: number;
  /** Runs one of its events. */
  step(run: () => void): void;
}

/** Time that runs only from one event to the next, with a network and an API server that can be made to fail. */
export class SimulatedWorld {
  nowMs = 0;
  readonly random: () => number;
  /** The mean delay of a message. */
  delayMs = 1;
  /** "from to", where either may be "api". */
  readonly cuts = new Set<string>();
  readonly links = new Set<SimulatedLink>();
  view = NO_VIEW;
  leaseWrites = 0;
  /** Those that were reported to an owner. */
  relays = 0;
  private version = 0;
  private readonly beats = new Map<string, Beat>();
  private readonly listeners = new Map<string, { host: Host; id: string; listener: LinkListener }>();
  /** Latest first. */
  private readonly events: { atMs: number; run: () => void }[] = [];
  private hasPromises = false;
  private lastId = 0;

  constructor(seed: number) {
    this.random = seededRandom(seed);
  }

  at(atMs: number, run: () => void): void {
    let place = this.events.length;
    while (place > 0 && (this.events[place - 1]?.atMs as number) <= atMs) place--;
    this.events.splice(place, 0, { atMs, run });
  }

  /** What comes due during a pause runs in any order once it ends. */
  on(host: Host, delayMs: number, run: () => void): void {
    this.at(this.nowMs + delayMs, () => {
      if (host.isDead) return;
      if (this.nowMs >= host.pausedUntilMs) host.step(run);
      else this.on(host, host.pausedUntilMs - this.nowMs + this.random(), run);
    });
  }

  /** The present event has settled a promise, whose continuations must run before time moves on. */
  awaitPromises(): void {
    this.hasPromises = true;
  }

  async run(durationMs: number): Promise<void> {
    const endMs = this.nowMs + durationMs;
    for (;;) {
      if (this.hasPromises) await new Promise(setImmediate);
      this.hasPromises = false;
      const event = this.events.at(-1);
      if (!event || event.atMs > endMs) break;
      this.events.pop();
      this.nowMs = event.atMs;
      event.run();
    }
    this.nowMs = endMs;
  }

  delay(): number {
    return exponential(this.random, this.delayMs);
  }

  isCut(from: string, to: string): boolean {
    return this.cuts.has(`${from} ${to}`);
  }

  cut(one: string, other: string): void {
    this.cuts.add(`${one} ${other}`).add(`${other} ${one}`);
  }

  deleteLease(): void {
    this.view = NO_VIEW;
    this.beats.clear();
    this.version++;
  }

  writeLease(host: Host, change: LeaseChange): Promise<LeaseState | undefined> {
    return new Promise((resolve, reject) => {
      const settle = (delayMs: number, how: () => void): void =>
        this.on(host, delayMs, () => {
          how();
          this.awaitPromises();
        });
      settle(LEASE_WRITE_TIMEOUT_MS, () => reject(new Error("timed out")));
      this.at(this.nowMs + 3 * this.delay(), () => {
        if (this.isCut(host.address, "api")) return;
        const state = this.apply(change);
        if (!this.isCut("api", host.address)) settle(3 * this.delay(), () => resolve(state));
      });
    });
  }

  networkOf(host: Host): Network {
    const closeLinks = (): void => {
      for (const link of this.links) if (link.host === host) link.close();
    };
    return {
      closeLinks,
      identify: (listener) => {
        closeLinks();
        const id = `key-${++this.lastId}`;
        this.listeners.set(host.address, { host, id, listener });
        return id;
      },
      dial: (member) => this.connect(host, member),
    };
  }

  private connect(host: Host, { id, address }: Member): Link {
    const [own, other] = [this.listeners.get(host.address), this.listeners.get(address)];
    if (!own || !other) throw new Error(`nobody has had the address ${address}`);
    const near = new SimulatedLink(this, host, id, own.listener);
    const far = new SimulatedLink(this, other.host, own.id, other.listener);
    [near.twin, far.twin] = [far, near];
    if (other.id !== id || other.host.isDead) far.close();
    return near;
  }

  private apply({ beats, view, version }: LeaseChange): LeaseState | undefined {
    if (version !== undefined && version !== String(this.version)) return undefined;
    this.leaseWrites++;
    for (const [id, beat] of Object.entries(beats)) {
      if (beat) this.beats.set(id, beat);
      else this.beats.delete(id);
    }
    this.view = view ?? this.view;
    return { version: String(++this.version), view: this.view, beats: [...this.beats.values()] };
  }
}

/** One end of a connection. As in TCP, a partition delays messages, and only a close loses them. */
class SimulatedLink implements Link {
  isClosed = false;
  twin!: SimulatedLink;
  /** Undefined stands for the other end's close. */
  private readonly inbox: (Outgoing | undefined)[] = [];

  constructor(
    private readonly world: SimulatedWorld,
    readonly host: Host,
    readonly peer: string,
    private readonly listener: LinkListener,
  ) {
    world.links.add(this);
  }

  send(message: Outgoing): void {
    if (this.isClosed) return;
    const changes = message.kind?.case === "changes" ? (message.kind.value.changes ?? []) : [];
    this.world.relays += changes.filter(({ step }) => step === SlotStep.RELAY).length;
    this.twin.receive(message);
  }

  close(): void {
    if (this.isClosed) return;
    this.isClosed = true;
    this.world.links.delete(this);
    this.twin.receive(undefined);
    this.world.on(this.host, 0, () => this.listener.onClose(this));
  }

  private receive(message: Outgoing | undefined): void {
    if (this.inbox.push(message) === 1) this.deliverAfter(this.world.delay());
  }

  private deliverAfter(delayMs: number): void {
    const { world, host, inbox } = this;
    world.on(host, delayMs, () => {
      if (this.isClosed) return;
      if (world.isCut(this.twin.host.address, host.address)) return this.deliverAfter(RETRANSMIT_MS);
      for (const message of inbox.splice(0)) {
        if (!message) this.close();
        else if (!this.isClosed) this.listener.onMessage(this, create(PeerMessageSchema, message));
        if (message?.kind?.case === "result") world.awaitPromises();
      }
    });
  }
}
