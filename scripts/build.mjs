// The whole package: the bundle, the library's types and the JSON Schema of pawl.yaml.
import { execFileSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

await import("./bundle.mjs");
execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "--declaration", "--emitDeclarationOnly"], {
  stdio: "inherit",
});

const outfile = "dist/schema.mjs";
await build({
  entryPoints: ["src/config/schema.ts"],
  outfile,
  bundle: true,
  format: "esm",
  platform: "node",
  packages: "external",
});
const { jsonSchema } = await import(`../${outfile}`);
writeFileSync("dist/pawl.schema.json", `${JSON.stringify(jsonSchema(), null, 2)}\n`);
rmSync(outfile);
