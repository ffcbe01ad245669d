import { PeerMessageSchema } from "@berth/api/router-peer";
import { fuzzOptions } from "@berth/testkit/fuzz";
import { create, fromBinary, ScalarType, toBinary } from "@bufbuild/protobuf";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { decodePeerMessage, encodePeerMessage } from "./peer-codec.ts";

const SCALARS = {
  [ScalarType.BOOL]: fc.boolean(),
  [ScalarType.UINT32]: fc.nat(2 ** 32 - 1),
  [ScalarType.INT32]: fc.integer(),
  [ScalarType.FLOAT]: fc.float({ min: 0, noNaN: true }),
  [ScalarType.DOUBLE]: fc.double({ min: 0, noNaN: true }),
  [ScalarType.STRING]: fc.string({ unit: "grapheme", maxLength: 200, size: "max" }),
};

/** From the schema, so that a field which is added there fails here until the codec has it. */
function anyOf({ fields }) {
  const valueFor = (field) => {
    if (field.enum) return fc.constantFrom(...field.enum.values.map(({ number }) => number));
    const one = field.message ? anyOf(field.message) : SCALARS[field.scalar];
    return field.fieldKind === "list" ? fc.array(one, { maxLength: 4 }) : one;
  };
  const entries = fields.map((field) => [field.localName, valueFor(field)]);
  return fc.record(Object.fromEntries(entries), { requiredKeys: [], noNullPrototype: true });
}

const messages = fc.oneof(
  ...["changes", "answers"].map((name) =>
    anyOf(PeerMessageSchema.field[name].message).map((value) => ({ kind: { case: name, value } })),
  ),
);

test("slot messages are read and written as the generated code does", async () => {
  await fc.assert(
    fc.property(messages, (outgoing) => {
      const message = create(PeerMessageSchema, outgoing);
      expect(fromBinary(PeerMessageSchema, encodePeerMessage(outgoing))).toEqual(message);
      expect(decodePeerMessage(toBinary(PeerMessageSchema, message))).toEqual(message);
    }),
    fuzzOptions(300),
  );
});

test("a message that is cut short is refused", async () => {
  await fc.assert(
    fc.property(messages, fc.nat(), (outgoing, cut) => {
      const bytes = encodePeerMessage(outgoing);
      expect(() => decodePeerMessage(bytes.subarray(0, cut % bytes.length))).toThrow();
    }),
    fuzzOptions(300),
  );
});

test("fields from a later version are passed over", () => {
  const $unknown = [{ no: 99, wireType: 2, data: Uint8Array.of(2, 8, 1) }];
  const pod = { uid: "u", label: "l" };
  for (const name of ["changes", "answers"]) {
    const outgoing = { kind: { case: name, value: { round: 7, [name]: [{ slot: 1, pod }, { slot: 2 }] } } };
    const later = create(PeerMessageSchema, outgoing);
    const { value } = later.kind;
    for (const part of [value, value[name][0], value[name][0].pod]) part.$unknown = $unknown;
    expect(decodePeerMessage(toBinary(PeerMessageSchema, later))).toEqual(
      create(PeerMessageSchema, outgoing),
    );
  }
});

test("a value that cannot be written does not spoil the next message", () => {
  const answers = (slot) => ({ kind: { case: "answers", value: { answers: [{ slot }] } } });
  expect(() => encodePeerMessage(answers(-1))).toThrow();
  expect(decodePeerMessage(encodePeerMessage(answers(1)))).toEqual(create(PeerMessageSchema, answers(1)));
});
