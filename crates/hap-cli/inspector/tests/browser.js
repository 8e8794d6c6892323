// Runs `hap` and opens its pages in headless Chromium. `HAP` and `CHROMIUM` can name the two programs.

import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const root = fileURLToPath(new URL("../../../..", import.meta.url));
const hap = process.env.HAP ?? resolve(root, process.env.CARGO_TARGET_DIR ?? "target", "debug/hap");
const folder = mkdtempSync(join(tmpdir(), "hap-inspector-"));
process.on("exit", () => rmSync(folder, { recursive: true }));
let pages = 0;

export const LONG_STORY = "crates/hap-cli/inspector/tests/quarrel.hap";

export function launch() {
  const executablePath =
    process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** Writes a story's file, and gives its path. */
export function script(text, name = "main.hap") {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

/** `hap run --html`, from the repository's root. */
export function play(args, input = "") {
  const path = join(folder, `${(pages += 1)}.html`);
  const options = { cwd: root, input, encoding: "utf8", maxBuffer: Infinity };
  const { error, status, stdout, stderr } = spawnSync(hap, ["run", ...args, "--html", path], options);
  if (error || !existsSync(path)) throw error ?? new Error(stderr);
  return { status, stdout, stderr, path, url: pathToFileURL(path).href };
}
