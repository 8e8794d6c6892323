// The story's lines, and the prompt below them.

import { find, make } from "./dom.ts";

/** The oldest lines go, so that a story that never ends cannot fill the page's memory. */
const MOST_LINES = 2000;

export class Transcript {
  private readonly log = find("transcript", HTMLElement);
  private readonly form = find("prompt", HTMLFormElement);
  private readonly input = find("line", HTMLInputElement);
  private readonly history: string[] = [];
  private recalled = 0;

  /** `onLine` says whether it took the line. One that it did not stays in the box. */
  constructor(onLine: (line: string) => boolean) {
    this.form.onsubmit = (event) => {
      event.preventDefault();
      const line = this.input.value.replace(/[‘’]/g, "'").replace(/[“”]/g, '"').replace(/\s/g, " ").trim();
      if (!line || !onLine(line)) return;
      this.recalled = this.history.push(line);
      this.input.value = "";
    };
    this.input.onkeydown = (event) => {
      if (event.key !== "ArrowUp" && event.key !== "ArrowDown") return;
      event.preventDefault();
      this.recalled = Math.max(0, Math.min(this.history.length, this.recalled + (event.key === "ArrowUp" ? -1 : 1)));
      this.input.value = this.history[this.recalled] ?? "";
    };
  }

  clear(): void {
    this.log.replaceChildren();
  }

  add(kind: "line" | "typed" | "notice" | "error", lines: string[]): void {
    if (lines.length === 0) return;
    const isFollowing = this.log.scrollHeight - this.log.scrollTop - this.log.clientHeight < 40;
    this.log.append(...lines.slice(-MOST_LINES).map((line) => make("p", kind, line)));
    while (this.log.childElementCount > MOST_LINES) this.log.firstElementChild?.remove();
    if (isFollowing || kind === "typed") this.log.scrollTop = this.log.scrollHeight;
  }

  showPrompt(shown: boolean): void {
    this.form.hidden = !shown;
  }

  ask(prompt: string): void {
    find("question", HTMLElement).textContent = prompt.trim() || ">";
  }
}
