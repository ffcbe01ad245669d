import { createTable, type Table } from "./table.ts";

// One SharedArrayBuffer holds these tables, each starting on a cache line of its own:
//
//   threads    | doorbell, tickets used           | the main thread (0), each worker, the broker
//   functions  | lock, counts, queue heads, masks | its lock guards its pods and tickets too
//   levels     | ring heads                       | each function's pods with room, by level
//   pods       | cap, load, gates, latency        |
//   tickets    | one per request, lease or hold   | each thread takes from a share of its own
//   mail       | a bit per ticket                 | grants that a worker has yet to collect
//   keys       | tickets by retry key             |
//   sessions   | pods by session                  |
//   labels     | each pod's name and address      |
//
// Row 0 of functions, pods and tickets is unused, so zero means none and fresh memory is an empty
// ledger. Pages cost nothing until they are touched.
//
// Tickets and what the main thread writes are the truth. Counts, rings and masks follow from them,
// and are rebuilt if a thread dies holding a lock.

export const NONE = 0;

export enum Thread {
  Doorbell,
  TicketsUsed,
  /** It has looked at all its tickets in vain, and no other thread has freed one since. */
  Exhausted,
}

/** Only in the main thread's row. */
export enum ThreadReal {
  /** When this router's right to grant the slots of fenced functions runs out. */
  GrantUntilMs = 16 / 2,
}

/** Who grants a function's slots. */
export enum Sharing {
  /** This ledger, whatever other replicas do. */
  Alone,
  /** This ledger, for all replicas, while its right lasts. */
  Fenced,
  /** Another replica, or for the moment none. The broker hears of every ticket that changes. */
  Referred,
}

export enum Fn {
  /** The holder's thread plus one. */
  Lock,
  /** Changes when the function is removed, so that a stale caller cannot reach its successor. */
  Generation,
  Strategy,
  Sequence,
  Grants,
  Running,
  Waiting,
  WaitingBytes,
  /** A bit per priority that has waiters. */
  LaneMask,
  /** A bit per word of LevelMasks that is not zero. */
  LevelSummary,
  BecameBusy,
  BecameIdle,
  QueueSizeMax,
  QueueBytesMax,
  AffinityWaitMs,
  HealthChecked,
  Open,
  /** Pods that are not draining, and those of them that are ejected. */
  Listed,
  Ejected,
  /** How long a waiter may pass up a slow pod. */
  PatienceMs,
  Samples = 24,
  Sharing,
  /** How many of the waiters want one pod only. */
  Preferring = 28,
  /** At a borrower: what cleared tickets bear, or 0, and the latest relay that the broker has yet to take. */
  Stamp,
  LastHeir,
  /** At the owner: 0 unless it has cleared something, else the lowest priority that would outrank that. */
  Cleared,
  LevelMasks = 32,
  Lanes = 64,
}

export enum Pod {
  Next,
  Previous,
  Function,
  Load,
  /** Its level plus one while it has room. */
  Place,
  Gates,
  /** The cap as it is enforced, and as it is reported. Never 0: no cap is the largest number. */
  Limit,
  Cap,
  /** Ring heads: tickets that wait for this very pod, and holds. */
  Preferring,
  Holds,
  Failures,
  /** Changes with the label, and so with each pod that takes the row. */
  Version,
  Generation = 14,
  /** The rest belongs to one pod's history. */
  HardFailures,
  /** The rest is what `predictive` knows. */
  Samples,
  Strikes,
  OnTrial,
}

export enum Ticket {
  Next,
  Previous,
  /** Function and state in one word, written last, so that a change is whole or has not happened. */
  Status,
  Generation,
  Pod,
  Kind,
  Sequence,
  Priority,
  Bytes,
  Session,
  /** It may still pass up a slow pod. */
  Patient,
  TtlMs,
  KeyHigh = 14,
  KeyLow,
  /** How its last slot of a referred function ended. It outlasts the ticket, for the broker to read. */
  LastOutcome = 18,
  /** Its generation plus one, if it was dismissed because another replica's queue was full. */
  TurnedAway,
  /** For relays. Like LastOutcome, the last two outlast the ticket. */
  Stamp = 22,
  Giver,
  EarlierHeir,
}

/** Real numbers, each over two fields of its row that the enums above leave free. */
export enum FnReal {
  LogLatency = 20 / 2,
  LogVariance = 22 / 2,
  /** The share of recent releases that found someone waiting. */
  Pressure = 26 / 2,
}

export enum PodReal {
  ChangedAtMs = 12 / 2,
  LogLatency = 20 / 2,
  /** How many times slower than its peers it is, or 0 for no different. */
  Slowness = 22 / 2,
}

export enum TicketReal {
  GrantedAtMs = 12 / 2,
  ExpiresAtMs = 16 / 2,
  /** Only if it has waited. */
  AskedAtMs = 20 / 2,
}

export enum State {
  Free,
  Waiting,
  /** Waiting for one pod only. */
  Preferring,
  /** It has a slot, which its thread has not collected yet. */
  Granted,
  Held,
  /** Its function went away, which its thread has not heard yet. */
  Dismissed,
}

export enum Kind {
  /** Ends when its thread says so. The others end by expiry too, and outlive their thread. */
  Request,
  Lease,
  Hold,
  /** A dead thread's request, which its pod may still be running. */
  Orphan,
}

export enum Strategy {
  IdleFirst,
  RoundRobin,
  Random,
  Predictive,
}

/** Reasons for a pod to take no work. */
export enum Gate {
  Draining = 1,
  /** It must answer a probe first. */
  Unverified = 2,
  Unhealthy = 4,
  Ejected = 8,
}

export enum Session {
  Hash,
  Pod,
  PodGeneration,
  UsedAtSeconds,
}

export const NO_CAP = 0x7fffffff;
/** Pods and tickets have rows of one size, so that one kind of ring links both. */
export const LINKED_ROW_SHIFT = 5;
export const LEVELS = 1024;
export const LABEL_BYTES = 640;
const STATE_BITS = 3;
const SESSION_ROWS = 1 << 18;
const CACHE_LINE_BYTES = 128;

export function statusOf(fn: number, state: State): number {
  return (fn << STATE_BITS) | state;
}

export function hasSlot(state: State): boolean {
  return state === State.Granted || state === State.Held;
}

export function stateIn(status: number): State {
  return status & ((1 << STATE_BITS) - 1);
}

export function functionIn(status: number): number {
  return status >> STATE_BITS;
}

export interface LedgerSize {
  readonly workers: number;
  readonly functionsMax: number;
  readonly podsMax: number;
  /** Requests, leases and holds at once, for each thread. */
  readonly ticketsPerThread: number;
}

/** All that another thread needs to open the ledger. */
export interface LedgerMemory extends LedgerSize {
  readonly buffer: SharedArrayBuffer;
}

export interface Tables {
  readonly size: LedgerSize;
  readonly threads: Table<Thread>;
  readonly functions: Table<Fn>;
  readonly levels: Table;
  readonly pods: Table<Pod>;
  readonly tickets: Table<Ticket>;
  /**
   * By thread. The main thread's has a bit for each pod and then each function that needs its attention.
   * The broker's has a bit for each function, and then for every thread's tickets.
   */
  readonly mail: readonly Table[];
  readonly keys: Table;
  readonly sessions: Table<Session>;
  readonly labels: Table;
}

/** The main thread takes a second place, with tickets and mail of its own, to deal with other replicas. */
export function brokerThreadOf({ workers }: LedgerSize): number {
  return workers + 1;
}

function layOut(size: LedgerSize, place: (rows: number, shift: number) => Table): Tables {
  const threads = brokerThreadOf(size) + 1;
  const tickets = threads * size.ticketsPerThread + 1;
  const mailBits = (thread: number): number =>
    thread === 0
      ? size.podsMax + size.functionsMax + 2
      : thread === brokerThreadOf(size)
        ? size.functionsMax + 1 + tickets
        : size.ticketsPerThread;
  return {
    size,
    threads: place(threads, 5),
    functions: place(size.functionsMax + 1, 7),
    levels: place((size.functionsMax + 1) * LEVELS, 0),
    pods: place(size.podsMax + 1, LINKED_ROW_SHIFT),
    tickets: place(tickets, LINKED_ROW_SHIFT),
    // A row is a summary word, then the 32 words that it sums up.
    mail: Array.from({ length: threads }, (_, thread) => place(Math.ceil(mailBits(thread) / 1024), 6)),
    // The broker's tickets have no keys.
    keys: place(2 * (tickets - size.ticketsPerThread), 0),
    sessions: place(SESSION_ROWS, 2),
    labels: place(((size.podsMax + 1) * LABEL_BYTES) / 4, 0),
  };
}

function bytesFor(rows: number, shift: number): number {
  return Math.ceil((4 * (rows << shift)) / CACHE_LINE_BYTES) * CACHE_LINE_BYTES;
}

export function createLedgerMemory(size: LedgerSize): LedgerMemory {
  let byteLength = 0;
  const empty = createTable(new Int32Array(), new Float64Array(), 0, 0);
  layOut(size, (rows, shift) => {
    byteLength += bytesFor(rows, shift);
    return empty;
  });
  return { ...size, buffer: new SharedArrayBuffer(byteLength) };
}

const opened = new WeakMap<LedgerMemory, Tables>();

/** Once in each thread, so that compiled code sees only one set of accessors. */
export function openTables(memory: LedgerMemory): Tables {
  let byteOffset = 0;
  const place = (rows: number, shift: number): Table => {
    const words = new Int32Array(memory.buffer, byteOffset, rows << shift);
    const reals = new Float64Array(memory.buffer, byteOffset, words.length >> 1);
    byteOffset += bytesFor(rows, shift);
    return createTable(words, reals, shift, shift - 1);
  };
  const tables = opened.get(memory) ?? layOut(memory, place);
  opened.set(memory, tables);
  return tables;
}

/** The calling thread keeps this current. Every thread counts from the same moment. */
export interface Clock {
  readonly nowMs: number;
}

const { clz32 } = Math;

export function lowestBit(word: number): number {
  // Negating the top bit would leave the integers, which makes V8 compile every caller again.
  return 31 - clz32(word & ~(word - 1));
}
