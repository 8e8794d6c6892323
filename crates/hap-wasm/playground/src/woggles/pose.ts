// Turns a woggle's move and mood into the shape of its body at one instant.

import type { Mood, Spot, Woggle } from "./read.ts";

export interface Pose {
  at: Spot;
  /** Height above the ground. */
  lift: number;
  /** Above 1 it is tall and thin; below, flat and wide. */
  stretch: number;
  swell: number;
  /** Where the face points: -1 is left, 1 is right, and beyond 2 it is round the back. */
  facing: number;
  lean: number;
  /** How far the eyes are shut, from 0 to 1. */
  drowsiness: number;
  mood: Mood;
}

const mix = (from: number, to: number, share: number) => from + (to - from) * share;
const arch = (share: number) => Math.sin(Math.PI * Math.max(0, Math.min(1, share)));

/** The part of a hop that is spent crouching, at each end. */
const CROUCH = 0.14;

/** `time` is in ticks. */
export function poseOf(woggle: Woggle, time: number, target: Spot | undefined): Pose {
  const { move, mood, size } = woggle;
  const elapsed = (time - move.start) / move.ticks;
  const done = Math.max(0, Math.min(1, elapsed));
  const heading = target ? target.x - move.to.x : move.to.x - move.from.x;
  const pose: Pose = {
    at: { ...move.to },
    lift: 0,
    stretch: 1 + 0.025 * Math.sin(time / 3 + size * 5) - 0.2 * mood.sadness,
    swell: 1 + 0.1 * mood.anger - 0.1 * mood.fear,
    facing: Math.max(-1, Math.min(1, heading / 7)),
    lean: 0,
    drowsiness: (time + size * 37) % 41 < 1.3 ? 1 : 0,
    mood,
  };
  let shiver = 0.12 * mood.fear;

  if (move.kind === "hop") {
    const flown = Math.max(0, Math.min(1, (done - CROUCH) / (1 - 2 * CROUCH)));
    const crouch = arch(done / CROUCH) + arch((1 - done) / CROUCH);
    pose.at = { x: mix(move.from.x, move.to.x, flown), y: mix(move.from.y, move.to.y, flown) };
    pose.lift = 4 * move.height * flown * (1 - flown);
    pose.stretch += 0.04 * Math.min(6, move.height) * arch(flown) - (0.2 + 0.2 * mood.anger) * crouch;
    pose.lean = 0.025 * (move.to.x - move.from.x) * arch(flown);
  } else if (move.kind === "hey") {
    pose.stretch -= 0.42 * arch(done * 2) - 0.18 * arch(done * 2 - 1);
  } else if (move.kind === "puff") {
    pose.swell += 0.5 * Math.min(1, 2 * arch(done));
    if (elapsed < 1) pose.mood = { ...mood, anger: 1 };
  } else if (move.kind === "spin" && elapsed < 1) {
    pose.facing = 3 * ((((done * 4 + 1) % 2) + 2) % 2) - 3;
    pose.lift = 3 * arch(done);
  } else if (move.kind === "slump") {
    pose.stretch -= 0.14;
  } else if (move.kind === "tremble" && elapsed < 1) {
    shiver += 0.25;
  } else if (move.kind === "sleep") {
    pose.stretch = 0.78 + 0.04 * Math.sin(time / 5);
    pose.drowsiness = 1;
  }
  pose.at.x += shiver * Math.sin(time * 9);
  return pose;
}

/** Eases from the pose last drawn, so that a move that is cut short or a change of mood is not a jump. */
export function ease(last: Pose | undefined, next: Pose, seconds: number): Pose {
  if (!last) return next;
  const quick = 1 - Math.exp(-seconds * 35);
  const slow = 1 - Math.exp(-seconds * 10);
  const mood = (name: keyof Mood) => mix(last.mood[name], next.mood[name], slow);
  const isSpinning = Math.abs(next.facing) > 1 || Math.abs(last.facing) > 1;
  return {
    at: { x: mix(last.at.x, next.at.x, quick), y: mix(last.at.y, next.at.y, quick) },
    lift: mix(last.lift, next.lift, quick),
    stretch: mix(last.stretch, next.stretch, quick),
    swell: mix(last.swell, next.swell, quick),
    facing: isSpinning ? next.facing : mix(last.facing, next.facing, slow),
    lean: mix(last.lean, next.lean, quick),
    drowsiness: mix(last.drowsiness, next.drowsiness, quick),
    mood: { joy: mood("joy"), sadness: mood("sadness"), fear: mood("fear"), anger: mood("anger") },
  };
}
