import { expect, test } from "vitest";
import { BrokerLedger } from "./broker-ledger.ts";
import { Outcome, Sharing } from "./index.ts";
import { createFixture, FN } from "./testing/ledger-fixture.ts";

/** A borrower whose first request has a cleared slot on pod 1, with three cleared waiters behind it. */
async function startBorrowing() {
  const { memory, clock, workers, ask } = await createFixture([1, 1]);
  const [worker] = workers;
  const broker = new BrokerLedger(memory, { clock });
  broker.edit(FN, (editor) => editor.share(Sharing.Referred));
  broker.grantUntil(1000);
  const [first, ...waiters] = [0, 1, 2, 3].map(() => broker.inspect(worker.acquire(ask())));
  broker.award(first, 1, true);
  for (const waiter of waiters) broker.clearWaiter(waiter);
  const collect = () => worker.collect(() => undefined);
  const end = ({ ticket, generation }, outcome = Outcome.Served) => {
    collect();
    worker.release(ticket, generation, outcome);
    collect();
  };
  return { worker, broker, first, waiters, end, ask };
}

test("the broker hears of a chain of relays in order, even once its rows serve other requests", async () => {
  const { worker, broker, first, waiters, end, ask } = await startBorrowing();
  const chain = [first, ...waiters];
  for (const request of chain.slice(0, 3)) end(request);
  for (let count = 0; count < 3; count++) worker.acquire(ask());
  const relays = [];
  expect(broker.trace(waiters[0], (giver, heir) => relays.push([giver, heir]))).toBeUndefined();
  expect(broker.trace(waiters[2], (giver, heir) => relays.push([giver, heir]))).toBe(1);
  expect(relays).toEqual(waiters.map(({ ticket }, index) => [chain[index].ticket, ticket]));
});

test("an heir that waits again takes no answer before its relay is reported", async () => {
  const { worker, broker, first, waiters, end } = await startBorrowing();
  end(first);
  worker.retry(waiters[0].ticket, Outcome.Unknown);
  expect(broker.award(waiters[0], 2, true)).toBe(false);
  expect(broker.trace(waiters[0], () => undefined)).toBe(0);
  expect(broker.award(waiters[0], 2, true)).toBe(true);
});

test.each(["Unknown", "Errored", "Broken", "TimedOut", "NotRun"])(
  "a slot that ends as %s goes back to its owner",
  async (name) => {
    const { worker, first, waiters, end } = await startBorrowing();
    end(first, Outcome[name]);
    expect(worker.isHeld(waiters[0].ticket)).toBe(false);
  },
);

test("a slot that was cleared before a revocation stays revoked", async () => {
  const { worker, broker, first, waiters, end } = await startBorrowing();
  broker.revokeClearances(FN);
  broker.clearWaiter(waiters[0]);
  end(first);
  expect(worker.isHeld(waiters[0].ticket)).toBe(false);
});
