import {
  type PeerMessage,
  PeerMessageSchema,
  type PeerPod,
  type SlotAnswers,
  type SlotAnswers_Answer,
  type SlotChanges,
  type SlotChanges_Change,
} from "@berth/api/router-peer";
import { create, fromBinary, toBinary } from "@bufbuild/protobuf";
import { BinaryReader, BinaryWriter, WireType } from "@bufbuild/protobuf/wire";
import type { Outgoing } from "./ports.ts";

// A pod idles while its slot passes between replicas, and a fifth of that time would go on walking the schema.
// So the two messages that carry slots are spelled out here, with peer.proto's field numbers.

const { Varint, Bit32, Bit64, LengthDelimited } = WireType;
const CHANGES = 3;
const ANSWERS = 4;
const SPARE_MAX_BYTES = 64 * 1024;

function writePod(writer: BinaryWriter, field: number, { uid = "", label = "" }: Partial<PeerPod>): void {
  writer.tag(field, LengthDelimited).fork();
  writer.tag(1, LengthDelimited).string(uid).tag(2, LengthDelimited).string(label).join();
}

/** A new one would allocate a buffer outside the heap for each message. */
let spareWriter: BinaryWriter | undefined;

export function encodePeerMessage(message: Outgoing): Uint8Array {
  const { kind } = message;
  if (kind?.case !== "changes" && kind?.case !== "answers")
    return toBinary(PeerMessageSchema, create(PeerMessageSchema, message));
  const writer = spareWriter ?? new BinaryWriter();
  spareWriter = undefined;
  if (kind.case === "changes") {
    const { round = 0, epoch, changes = [] } = kind.value;
    writer.tag(CHANGES, LengthDelimited).fork().tag(1, Varint).uint32(round);
    if (epoch) writer.tag(2, Bit64).double(epoch);
    for (const change of changes) {
      writer.tag(3, LengthDelimited).fork();
      if (change.slot) writer.tag(1, Varint).uint32(change.slot);
      if (change.step) writer.tag(2, Varint).uint32(change.step);
      if (change.function) writer.tag(3, LengthDelimited).string(change.function);
      if (change.pod) writePod(writer, 4, change.pod);
      if (change.outcome) writer.tag(5, Varint).uint32(change.outcome);
      if (change.priority) writer.tag(6, Varint).uint32(change.priority);
      if (change.bytes) writer.tag(7, Varint).uint32(change.bytes);
      if (change.session) writer.tag(8, Varint).int32(change.session);
      if (change.waitedMs) writer.tag(9, Bit32).float(change.waitedMs);
      if (change.heir) writer.tag(10, Varint).uint32(change.heir);
      writer.join();
    }
  } else {
    const { round = 0, answers = [], cleared = [], revoked = [] } = kind.value;
    writer.tag(ANSWERS, LengthDelimited).fork().tag(1, Varint).uint32(round);
    for (const answer of answers) {
      writer
        .tag(2, LengthDelimited)
        .fork()
        .tag(1, Varint)
        .uint32(answer.slot ?? 0);
      if (answer.pod) writePod(writer, 2, answer.pod);
      if (answer.cleared) writer.tag(3, Varint).bool(true);
      writer.join();
    }
    for (const slot of cleared) writer.tag(3, Varint).uint32(slot);
    for (const name of revoked) writer.tag(4, LengthDelimited).string(name);
  }
  const bytes = writer.join().finish();
  if (bytes.length < SPARE_MAX_BYTES) spareWriter = writer;
  return bytes;
}

/** Where the nested message that starts here ends. */
function endOf(reader: BinaryReader): number {
  const end = reader.uint32() + reader.pos;
  if (end > reader.len) throw new RangeError("a message is cut short");
  return end;
}

function readPod(reader: BinaryReader): PeerPod {
  const pod: PeerPod = { $typeName: "berth.router.v1.PeerPod", uid: "", label: "" };
  for (const end = endOf(reader); reader.pos < end;) {
    const [field, type] = reader.tag();
    if (field === 1) pod.uid = reader.string();
    else if (field === 2) pod.label = reader.string();
    else reader.skip(type, field);
  }
  return pod;
}

function readChange(reader: BinaryReader): SlotChanges_Change {
  const change: SlotChanges_Change = {
    $typeName: "berth.router.v1.SlotChanges.Change",
    slot: 0,
    step: 0,
    function: "",
    pod: undefined,
    outcome: 0,
    priority: 0,
    bytes: 0,
    session: 0,
    waitedMs: 0,
    heir: 0,
  };
  for (const end = endOf(reader); reader.pos < end;) {
    const [field, type] = reader.tag();
    if (field === 1) change.slot = reader.uint32();
    else if (field === 2) change.step = reader.uint32();
    else if (field === 3) change.function = reader.string();
    else if (field === 4) change.pod = readPod(reader);
    else if (field === 5) change.outcome = reader.uint32();
    else if (field === 6) change.priority = reader.uint32();
    else if (field === 7) change.bytes = reader.uint32();
    else if (field === 8) change.session = reader.int32();
    else if (field === 9) change.waitedMs = reader.float();
    else if (field === 10) change.heir = reader.uint32();
    else reader.skip(type, field);
  }
  return change;
}

function readChanges(reader: BinaryReader): SlotChanges {
  const value: SlotChanges = { $typeName: "berth.router.v1.SlotChanges", round: 0, epoch: 0, changes: [] };
  for (const end = endOf(reader); reader.pos < end;) {
    const [field, type] = reader.tag();
    if (field === 1) value.round = reader.uint32();
    else if (field === 2) value.epoch = reader.double();
    else if (field === 3) value.changes.push(readChange(reader));
    else reader.skip(type, field);
  }
  return value;
}

function readAnswer(reader: BinaryReader): SlotAnswers_Answer {
  const answer: SlotAnswers_Answer = {
    $typeName: "berth.router.v1.SlotAnswers.Answer",
    slot: 0,
    pod: undefined,
    cleared: false,
  };
  for (const end = endOf(reader); reader.pos < end;) {
    const [field, type] = reader.tag();
    if (field === 1) answer.slot = reader.uint32();
    else if (field === 2) answer.pod = readPod(reader);
    else if (field === 3) answer.cleared = reader.bool();
    else reader.skip(type, field);
  }
  return answer;
}

function readAnswers(reader: BinaryReader): SlotAnswers {
  const value: SlotAnswers = {
    $typeName: "berth.router.v1.SlotAnswers",
    round: 0,
    answers: [],
    cleared: [],
    revoked: [],
  };
  for (const end = endOf(reader); reader.pos < end;) {
    const [field, type] = reader.tag();
    if (field === 1) value.round = reader.uint32();
    else if (field === 2) value.answers.push(readAnswer(reader));
    else if (field === 3) value.cleared.push(reader.uint32());
    else if (field === 4) value.revoked.push(reader.string());
    else reader.skip(type, field);
  }
  return value;
}

export function decodePeerMessage(bytes: Uint8Array): PeerMessage {
  const reader = new BinaryReader(bytes);
  const [field] = reader.tag();
  const $typeName = PeerMessageSchema.typeName;
  if (field === CHANGES) return { $typeName, kind: { case: "changes", value: readChanges(reader) } };
  if (field === ANSWERS) return { $typeName, kind: { case: "answers", value: readAnswers(reader) } };
  return fromBinary(PeerMessageSchema, bytes);
}
