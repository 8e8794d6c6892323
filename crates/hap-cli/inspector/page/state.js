// What the reader is looking at. Each pane draws itself from this.

import { firstTick, lastTick, run } from "./run.js";
/** @import { Series, Spot } from "./run.js" */

/**
 * What is being explained.
 * @typedef {{ kind: "tick", tick: number }
 *   | { kind: "line", line: number }
 *   | { kind: "feeling", agent: number, series: Series, tick: number }} Subject
 * @typedef {{ tick: number, subject: Subject, spot: Spot | null }} State
 */

/** @type {State} */
export const state = { tick: firstTick, subject: { kind: "tick", tick: firstTick }, spot: null };

/** @type {[keyof State, () => void][]} */
const followers = [];

/**
 * @param {keyof State} part
 * @param {() => void} draw Called whenever that part is set.
 */
export function follow(part, draw) {
  followers.push([part, draw]);
}

/** @param {Partial<State>} changes */
export function change(changes) {
  Object.assign(state, changes);
  for (const [part, draw] of followers) if (part in changes) draw();
}

/** @param {number} wanted */
export function explainTick(wanted) {
  const tick = Math.min(lastTick, Math.max(firstTick, Math.round(wanted)));
  change({ tick, subject: { kind: "tick", tick } });
}

/** @param {number} wanted */
export function explainLine(wanted) {
  const line = Math.min(run.story.length - 1, Math.max(0, wanted));
  if (line >= 0) change({ tick: Math.max(firstTick, run.story[line][0]), subject: { kind: "line", line } });
}
