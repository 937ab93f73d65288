import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../support/world.ts";

const table = /## Folders([^]*?)\n## /.exec(readFileSync(join(ROOT, "docs/architecture.md"), "utf8"))?.[1] ?? "";
const layers = Array.from(table.matchAll(/^\| (`.*?`) \|/gm), ([, cell]) => cell.replace(/[`/]/g, "").split(", "));
const layerOf = (file: string) => layers.findIndex((names) => names.includes(file.split("/")[0]));

const sources = readdirSync(join(ROOT, "src"), { recursive: true, encoding: "utf8" }).filter((it) =>
  /(?<!\.d)\.ts$/.test(it),
);

test("the architecture names every folder of the source", () => {
  expect(new Set(sources.map((file) => file.split("/")[0]))).toEqual(new Set(layers.flat()));
});

test("no file imports from a layer above its own", () => {
  const imports = sources.flatMap((file) => {
    const found = readFileSync(join(ROOT, "src", file), "utf8").matchAll(/(?:from |import\()"(\.[^"]+\.ts)"/g);
    return Array.from(found, ([, path]) => ({ file, imported: join(dirname(file), path) }));
  });
  expect(imports.length).toBeGreaterThan(sources.length);
  expect(imports.filter(({ file, imported }) => layerOf(imported) < layerOf(file))).toEqual([]);
});
