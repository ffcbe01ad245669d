import { lowestBit, type Tables, Thread } from "./layout.ts";
import type { Table } from "./table.ts";

export const MAIN_THREAD = 0;

/**
 * Tells a thread which rows to look at. Mail is a bitmap rather than a queue: it cannot overflow, and
 * posting twice is harmless, so a dead sender's mail can simply be posted again.
 */
export class Mail {
  /** A bit per thread that has new mail from this one. */
  recipients = 0;

  constructor(
    private readonly tables: Tables,
    private readonly thread: number,
    private readonly afterSending?: (run: () => void) => void,
  ) {}

  post(recipient: number, item: number): void {
    const box = this.tables.mail[recipient] as Table;
    const row = item >> 10;
    const word = (item >> 5) & 31;
    Atomics.or(box.words, box.at(row, 1 + word), 1 << (item & 31));
    Atomics.or(box.words, box.at(row, 0), 1 << word);
    this.recipients |= 1 << recipient;
  }

  /** Wakes the recipients. It may make a system call, so it comes after the lock is let go. */
  ring(): void {
    for (; this.recipients !== 0; this.recipients &= (this.recipients - 1) | 0)
      this.wake(lowestBit(this.recipients));
  }

  /** For mail that can wait. Its recipient would otherwise take a core that the sender's request needs. */
  ringLast(recipient: number): void {
    if (!this.afterSending) return;
    this.recipients &= ~(1 << recipient);
    this.afterSending(() => this.wake(recipient));
  }

  wake(recipient: number): void {
    const { threads } = this.tables;
    const doorbell = threads.at(recipient, Thread.Doorbell);
    const wasQuiet = Atomics.exchange(threads.words, doorbell, 1) === 0;
    // A worker collects after each of its own calls, which is far cheaper than waking itself.
    if (wasQuiet && (recipient !== this.thread || recipient === MAIN_THREAD))
      Atomics.notify(threads.words, doorbell);
  }

  hasArrived(): boolean {
    return this.tables.threads.get(this.thread, Thread.Doorbell) !== 0;
  }

  /** Resolves once there may be mail. */
  async arrival(): Promise<void> {
    const { threads } = this.tables;
    await Atomics.waitAsync(threads.words, threads.at(this.thread, Thread.Doorbell), 0).value;
  }

  /** Reads the items below `limit`. */
  collect(limit: number, read: (item: number) => void): void {
    if (this.answerDoorbell()) this.read(limit, read);
  }

  /** Returns whether it had rung. */
  answerDoorbell(): boolean {
    const { threads } = this.tables;
    return Atomics.exchange(threads.words, threads.at(this.thread, Thread.Doorbell), 0) !== 0;
  }

  read(limit: number, read: (item: number) => void): void {
    const box = this.tables.mail[this.thread] as Table;
    for (let row = 0; row << 10 < limit; row++) {
      // Most rows are empty, and a plain read is far cheaper. The doorbell has ordered it after the post.
      if (box.get(row, 0) === 0) continue;
      for (
        let words = Atomics.exchange(box.words, box.at(row, 0), 0);
        words !== 0;
        words &= (words - 1) | 0
      ) {
        const word = lowestBit(words);
        for (
          let bits = Atomics.exchange(box.words, box.at(row, 1 + word), 0);
          bits !== 0;
          bits &= (bits - 1) | 0
        ) {
          read((row << 10) | (word << 5) | lowestBit(bits));
        }
      }
    }
  }
}
