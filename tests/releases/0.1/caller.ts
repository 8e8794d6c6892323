// A JavaScript caller of release 0.1. It must pass for good, and so must its types.

import { initSync, Program, Story, version, type CompileError, type StoryOptions, type Value } from "hap-lang";
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { test } from "node:test";

initSync({ module: readFileSync(createRequire(import.meta.url).resolve("hap-lang/hap_bg.wasm")) });
const tavern = readFileSync(new URL("callers.hap", import.meta.url), "utf8");

function game() {
  const begun: number[] = [];
  const aborted: number[] = [];
  const options: StoryOptions = {
    functions: { price: (request) => (request.arguments[0] === "attic" ? 4 : null) },
    acts: { fetch: { begin: (_, ticket) => begun.push(ticket), abort: (ticket) => aborted.push(ticket) } },
  };
  return { begun, aborted, options, latest: () => begun.at(-1) ?? 0 };
}

void test("plays an evening", () => {
  const { begun, aborted, options, latest } = game();
  const story = new Story(Program.compile(tavern, { set: { GREETING: '"Grüß Gott"' } }), { ...options, seed: 7n });
  const guest = story.create("Guest", { purse: 9 });
  assert.deepEqual(story.agents(), ["Host", "Guest#1"]);
  story.emitFor(["Host"], "Knock", [{ entity: guest }, 2]);
  assert.deepEqual(story.tick(), { state: "ticked" });
  assert.deepEqual(story.takeLines(), ["Grüß Gott, Guest#1. That is 8."]);
  const feelings = story.feelings("Host").map(({ name, level, toward }) => [name, level, toward]);
  assert.deepEqual(feelings, [["joy", 6, null], ["joy", 6, guest]]);
  assert.ok(story.features("Host").some(({ name }) => name === "cheerful"));

  assert.ok(story.finishAct(latest(), true));
  assert.deepEqual(story.tick(), { state: "asking", prompt: "Name? " });
  const snapshot = story.clone();
  story.answer("Ann");
  story.tick();
  assert.deepEqual(story.get("Host", "note"), { record: "Bill", fields: { guest: "Ann", crowns: 3 } });
  assert.deepEqual([snapshot.prompt, story.prompt, story.now], ["Name? ", undefined, 2]);

  story.destroy(guest);
  assert.ok(!story.exists(guest));
  story.emit("Knock", ["Bob"]);
  story.tick();
  story.emit("Fire");
  story.tick();
  assert.deepEqual(aborted, [begun[1]]);
  story.finishAct(latest(), true);
  assert.deepEqual(story.tick(), { state: "ended", label: "saved" });
  assert.match(version(), /^\d+\.\d+\.\d+/);
});

void test("passes values both ways", () => {
  const story = new Story(Program.compile({ "main.hap": 'use "parts/callers.hap"', "parts/callers.hap": tavern }));
  const value: Value = [null, true, new Map([[1, "one"]]), { record: "Bill", fields: { guest: { entity: "Host" }, crowns: 2.5 } }];
  story.set("Host", "note", value);
  assert.deepEqual(story.get("Host", "note"), value);
  assert.equal(story.show(value), "[nil, true, [1: one], Bill(Host, 2.5)]");
  story.setGlobal("takings", 5);
  assert.deepEqual([story.global("takings"), story.call("doubled", [2]), story.callOn("Host", "owes", [2])], [5, 4, 7]);
  assert.deepEqual(story.entities(), ["Host"]);
});

void test("refuses bad input", () => {
  assert.throws(
    () => Program.compile("agent Ann { goal prnt(1) }"),
    ({ name, diagnostics }: CompileError) => name === "HapCompileError" && diagnostics[0]?.labels[0]?.place.from === 17,
  );
  const program = Program.compile(tavern);
  const story = new Story(program);
  const circle: Value[] = [];
  circle.push(circle);
  assert.throws(() => story.set("Host", "note", circle), /holds itself/);
  assert.throws(() => story.set("Host", "note", NaN), { name: "HapError" });
  assert.throws(() => story.get("Nobody", "note"), { name: "HapError", message: /Nobody/ });
  assert.throws(() => new Story(program, { seed: -1 }), TypeError);
  assert.throws(() => new Story(program, { sead: 1 } as StoryOptions), /sead/);
  assert.deepEqual(story.tick(), { state: "quiet" });
});

void test("keeps a script from what its host's objects inherit", () => {
  const program = Program.compile('extern fn constructor() = "the stand-in"; agent A { goal print(constructor()) }');
  const story = new Story(program, { functions: {} });
  story.tick();
  assert.deepEqual(story.takeLines(), ["the stand-in"]);
});

void test("survives errors, and traces", () => {
  const functions = { price: (): Value => story.now };
  const story: Story = new Story(Program.compile(tavern, { explain: true }), { functions, surviveErrors: true, trace: true });
  story.emit("Knock", ["Bob"]);
  story.tick();
  assert.match(story.takeErrors()[0]?.message ?? "", /callback/);
  assert.ok(story.takeRecords().some(({ kind }) => kind === "demon_started"));
});

void test("throws again what an act threw, and fails the act", () => {
  const story = new Story(Program.compile(tavern), { acts: { fetch: { begin: () => assert.fail("no ale") } } });
  story.emit("Knock", ["Bob"]);
  assert.throws(() => story.tick(), /no ale/);
  story.tick();
  assert.deepEqual([story.takeLines(), story.hostedActs()], [["Welcome, Bob. That is 1."], []]);
});

void test("bounds work", () => {
  const program = Program.compile("var n = 0; agent Clerk { goal do { loop { n += 1 } } }");
  const story = new Story(program, { workPerCall: 500, limits: { work: 10_000 } });
  assert.equal(story.tick().state, "unfinished");
  const finish = () => {
    while (story.tick().state === "unfinished");
  };
  assert.throws(finish, { name: "HapError", limit: "work" });
});

void test("changes every limit", () => {
  const few = 5000;
  const limits: StoryOptions["limits"] = {
    file_size: few, nesting: 50, work: few, call_depth: few, live_goals: few, events: few,
    look_back: few, entities: few, value_size: few, value_depth: 50, memory: few,
  };
  const miser = Program.compile("agent Miser { var hoard = [1]; goal do { loop { hoard += hoard } } }", { limits });
  assert.throws(() => new Story(miser, { limits }).tick(), { name: "HapError", message: /5000/ });
  assert.throws(() => Program.compile(tavern, { limits: { file_size: 10 } }), { name: "HapCompileError" });
});

void test("reloads", () => {
  const { begun, aborted, options } = game();
  const story = new Story(Program.compile(tavern), options);
  story.emit("Knock", ["Bob"]);
  story.tick();
  story.set("Host", "note", { entity: "Host" });
  story.reload(Program.compile("agent Cook { }; agent Host { var note = nil }"));
  assert.deepEqual([aborted, story.get("Host", "note")], [begun, { entity: "Host" }]);
  assert.ok(story.changes.length > 0);
});

void test("saves and loads", () => {
  const { aborted, options, latest } = game();
  const program = Program.fromBytes(Program.compile(tavern).toBytes());
  const first = new Story(program, options);
  first.emit("Knock", ["Bob"]);
  first.tick();
  const save = first.save();
  assert.throws(() => Story.load(program, save.subarray(0, 40)), { name: "HapLoadError" });

  const story = Story.load(program, save, options);
  assert.deepEqual(story.changes, []);
  assert.deepEqual(story.hostedActs().map(({ ticket, name }) => [ticket, name]), [[latest(), "fetch"]]);
  story.emit("Fire");
  story.tick();
  assert.equal(aborted.length, 1);

  const edited = Story.load(Program.compile("agent Host { var candles = 2 }"), save);
  assert.deepEqual([edited.changes[0]?.kind, edited.get("Host", "candles")], ["dropped", 2]);
});
