import { initSync } from "hap-lang";
import { readFileSync } from "node:fs";
import { join } from "node:path";

export const root = join(import.meta.dirname, "../../..");

export function startHap(): void {
  initSync({ module: readFileSync(join(import.meta.dirname, "../pkg/hap_bg.wasm")) });
}
