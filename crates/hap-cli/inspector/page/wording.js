// Finds where the words of a line are written. A library or a function may print them far from there.

import { run } from "./run.js";
/** @import { Spot } from "./run.js" */

/** Shorter phrases than this turn up by chance. */
const SHORTEST_PHRASE = 12;
const MOST_FOUND = 3;

/** @type {{ spot: Spot, phrases: string[] }[] | undefined} */
let written;

/**
 * The places whose texts make up most of a line, best first.
 * @param {string} line
 */
export function findWording(line) {
  written ??= textsInSource();
  const words = line.toLowerCase();
  const found = written
    .map(({ spot, phrases }) => ({ spot, phrases: phrases.filter((phrase) => words.includes(phrase)) }))
    .filter(({ phrases }) => phrases.length > 0)
    .sort((a, b) => b.phrases.join("").length - a.phrases.join("").length);
  // A phrase that is part of a longer find is not a find of its own.
  return found
    .filter(({ phrases }, index) => index === 0 || !found[0].phrases.some((it) => it.includes(phrases[0])))
    .slice(0, MOST_FOUND)
    .map(({ spot }) => spot);
}

/** Each text in the source, cut wherever a narrator might break in or change a mark. */
function textsInSource() {
  return run.files.flatMap(([, runs], file) => {
    let line = 1;
    return runs.flatMap(([style, text]) => {
      /** @type {Spot} */
      const spot = [file, line];
      line += text.split("\n").length - 1;
      if (style !== "text") return [];
      const parts = text.toLowerCase().split(/\\.|["{}.!?]|\[.*?\]/);
      const phrases = parts.map((part) => part.trim()).filter((part) => part.length >= SHORTEST_PHRASE);
      return phrases.length > 0 ? [{ spot, phrases }] : [];
    });
  });
}
