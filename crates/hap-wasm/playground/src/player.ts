// Plays one story at a pace that a person can follow, without ever holding up the page for long.

import { Story, type Program, type StoryError } from "hap-lang";
import type { Transcript } from "./transcript.ts";

/** Milliseconds for which a tick that printed something stays on view, in a story that has no player. */
const READING_TIME = 450;
/** Milliseconds of play in one frame. */
const FRAME_BUDGET = 8;
const WORK_PER_CALL = 200_000;
const MOST_UNDOS = 100;

export interface Setting {
  seed: number;
  /** The milliseconds in a tick, for a scene that plays in real time and for as long as it is watched. */
  tickLength: number | undefined;
}

export class Player {
  story: Story;
  /** Why it has stopped for good, if it has. */
  ending: string | undefined;
  /** When the last tick was due, by the clock that `play` is given. */
  tickedAt = 0;
  private dueAt = 0;
  private readonly turns: Story[] = [];

  constructor(
    private program: Program,
    private readonly setting: Setting,
    private readonly transcript: Transcript,
    private readonly onError: (error: StoryError) => void,
  ) {
    this.story = new Story(program, { seed: setting.seed, workPerCall: WORK_PER_CALL });
  }

  get isWaiting(): boolean {
    return this.ending !== undefined || this.story.prompt !== undefined;
  }

  /** Plays what is due, and says whether there was anything. */
  play(clock: number): boolean {
    const began = performance.now();
    let played = false;
    while (!this.isWaiting && clock >= this.dueAt && performance.now() - began < FRAME_BUDGET) {
      const printed = this.tick();
      played = true;
      if (this.story.isMidTick) continue;
      const pause = this.setting.tickLength ?? (printed && !this.program.hasPlayer ? READING_TIME : 0);
      // Keeps the beat, but does not rush to make up for a long delay.
      this.tickedAt = clock - this.dueAt < pause ? this.dueAt : clock;
      this.dueAt = this.tickedAt + pause;
    }
    return played;
  }

  /** Says whether the tick printed anything. */
  tick(): boolean {
    try {
      const progress = this.story.tick();
      const printed = this.showLines();
      if (progress.state === "asking") this.transcript.ask(progress.prompt);
      else if (progress.state === "ended") this.end(progress.label);
      else if (progress.state === "unfinished" || this.setting.tickLength) return printed;
      else if (progress.state === "quiet") this.end("quiet");
      else if (this.story.now >= (this.story.tickLimit ?? Infinity)) this.end("tick limit");
      return printed;
    } catch (error) {
      this.showLines();
      this.fail(error);
      return true;
    }
  }

  /** Takes a line from the prompt, if it can be used now. */
  type(line: string): boolean {
    const command = line.toLowerCase();
    const prompt = this.story.prompt;
    if (prompt === undefined && command !== "undo") return false;
    this.transcript.add("typed", [`${prompt?.trim() || ">"} ${line}`]);
    if (command === "undo") this.undo();
    else if (command === "help") this.help();
    else {
      if (this.turns.push(this.story.clone()) > MOST_UNDOS) this.turns.shift()?.free();
      this.story.answer(line);
    }
    return true;
  }

  /** Goes on from the same moment in an edited script. */
  reload(program: Program): void {
    this.story.reload(program);
    this.freeHistory();
    this.program = program;
    const changes = this.story.changes.map(({ kind, entity, message }) => `${kind}${entity ? ` in ${entity}` : ""}: ${message}`);
    this.transcript.add("notice", ["The story goes on with your edit.", ...changes]);
  }

  fail(error: unknown): void {
    if (error instanceof Error && error.name === "HapLoadError") {
      this.transcript.add("notice", [`The story goes on without your edit, because ${error.message}.`]);
      return;
    }
    if (!(error instanceof Error && error.name === "HapError")) throw error;
    this.ending = "error";
    this.transcript.add("error", [(error as StoryError).drawing]);
    this.onError(error as StoryError);
  }

  free(): void {
    this.story.free();
    this.freeHistory();
  }

  /** The program, and the earlier turns that were played in it. */
  private freeHistory(): void {
    for (const story of this.turns.splice(0)) story.free();
    this.program.free();
  }

  private showLines(): boolean {
    const lines = this.story.takeLines();
    this.transcript.add("line", lines);
    return lines.length > 0;
  }

  private end(label: string): void {
    this.ending = label;
    this.transcript.add("notice", [`Ended at tick ${this.story.now}: ${label}`]);
  }

  private undo(): void {
    const earlier = this.turns.pop();
    this.transcript.add("notice", [earlier ? "Undone." : "There is nothing to undo."]);
    if (!earlier) return;
    this.story.free();
    this.story = earlier;
    this.ending = undefined;
    this.transcript.ask(earlier.prompt ?? "");
  }

  private help(): void {
    const own = this.program.hasFunction("help_text") ? [this.story.show(this.story.call("help_text")).trimEnd()] : [];
    this.transcript.add("notice", [...own, "“undo” takes back your last command."]);
  }
}
