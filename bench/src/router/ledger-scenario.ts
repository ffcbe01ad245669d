import { LEDGER_V8_FLAG, STRATEGIES } from "@berth/ledger";
import { entryCommand, jsonFrom, ON_SERVER_CORE } from "../harness/processes.ts";
import { raceInTurn } from "../harness/rounds.ts";
import type { Scenario } from "../harness/scenario.ts";
import type { LedgerCase } from "./ledger-load.entry.ts";
import type { ThreadsCase } from "./ledger-threads.entry.ts";

const NODE_FLAGS = [LEDGER_V8_FLAG, "--expose-gc", "--min-semi-space-size=512", "--max-semi-space-size=512"];

/** Enough that one slow spell of the machine does not cover most of them. */
const TURNS_A_ROUND = 3;

type Result = { nanoseconds: number; bytes: number };

export const ledgerScenario: Scenario = {
  name: "ledger",
  description: "one claim and release in shared memory, beside a bare compare-and-swap and decrement",
  async run(context) {
    const turns = { ...context, rounds: TURNS_A_ROUND * context.rounds };
    const run = (given: LedgerCase) => () =>
      jsonFrom<Result>([...ON_SERVER_CORE, ...entryCommand("ledger-load", given, NODE_FLAGS)]);
    const cases = STRATEGIES.flatMap((strategy) =>
      [10, 10_000].map((pods) => [`${strategy}, ${pods} pods`, run({ strategy, pods })] as const),
    );
    const { medians: results, ratio } = await raceInTurn<string, keyof Result>(turns, "ledger", {
      bare: run("bare"),
      ...Object.fromEntries(cases),
    });
    const runThreads = (given: ThreadsCase) => () =>
      jsonFrom<{ nanoseconds: number }>(entryCommand("ledger-threads", given, [LEDGER_V8_FLAG]));
    const threads = await raceInTurn(turns, "threads", {
      "one worker": runThreads({ workers: 1, isFunctionShared: false }),
      "two workers, two functions": runThreads({ workers: 2, isFunctionShared: false }),
      "two workers, one function": runThreads({ workers: 2, isFunctionShared: true }),
    });
    const growth = STRATEGIES.map((strategy) =>
      ratio("nanoseconds", `${strategy}, 10000 pods`, `${strategy}, 10 pods`),
    );
    return {
      figures: Object.entries({ ...results, ...threads.medians }).map(([name, { nanoseconds }]) => ({
        name,
        value: nanoseconds,
        unit: "ns",
      })),
      targets: [
        {
          name: "idle_first / bare",
          value: ratio("nanoseconds", "idle_first, 10 pods", "bare"),
          unit: "x",
          atMost: 5,
        },
        { name: "10,000 / 10 pods, worst strategy", value: Math.max(...growth), unit: "x", atMost: 1.5 },
        {
          name: "two workers / one, on separate functions",
          value: threads.ratio("nanoseconds", "one worker", "two workers, two functions"),
          unit: "x",
          atLeast: 1.7,
        },
        // The smallest object takes 12 bytes, and reading the heap's size allocates a little.
        {
          name: "allocation, worst strategy",
          value: Math.max(...Object.values(results).map(({ bytes }) => bytes)),
          unit: "bytes",
          atMost: 0.5,
        },
      ],
    };
  },
};
