// What build.ts puts into the bundle.

declare const EXAMPLES: import("./project.ts").Example[];

declare module "hap-module" {
  const bytes: Uint8Array<ArrayBuffer>;
  export default bytes;
}
