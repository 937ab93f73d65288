import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { licencesOf } from "../../scripts/licences.mjs";
import { world } from "../support/test-world.ts";
import { ROOT } from "../support/world.ts";

const read = (...parts: string[]) => readFileSync(join(ROOT, ...parts), "utf8");
const found = (folder: string, ending: string, pattern: RegExp) =>
  readdirSync(join(ROOT, folder), { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(ending))
    .flatMap((name) => read(folder, name).match(pattern) ?? []);

test("the bundle ships the licence of each library that the source imports or the bundle names", () => {
  const { dependencies, devDependencies } = JSON.parse(read("package.json"));
  const imported = found("src", ".ts", /(?<=(?:^import (?!type).*|^\} )from "|import\(")(@[\w-]+\/)?[\w-]+(?=["/])/gm);
  const named = found("dist", ".js", /(?<="node_modules\/)(@[\w-]+\/)?[\w.-]+(?=\/[^"]+\.c?js"\()/g);
  const libraries = new Set([...imported.filter((name) => name in devDependencies), ...named, "ajv"]);
  const sections = read("dist/THIRD-PARTY-LICENCES.txt").split(/^==== /m);
  const isLicensed = (name: string) =>
    sections.some((it) => it.startsWith(`${name} ====`) && /permission|licen[sc]e/i.test(it));

  expect(libraries.size).toBeGreaterThan(30);
  expect([...libraries].filter((name) => !isLicensed(name))).toEqual([]);
  expect(Object.keys(dependencies)).toEqual(["fs-native-extensions"]);
});

const library = (name: string, files: Record<string, string>, fields = {}) =>
  Object.fromEntries(
    Object.entries({ "package.json": JSON.stringify({ name, ...fields }), "index.js": "", ...files }).map(
      ([path, text]) => [`node_modules/${name}/${path}`, text],
    ),
  );

test.each([
  ["a licence and a notice", library("@a/b", { "LICENSE.md": "terms", NOTICE: "credit" }), "terms\n\ncredit"],
  ["a licence in a subfolder", library("@a/b", { "lib/qs/license": "inner terms" }), "inner terms"],
  ["MIT by name only", library("@a/b", {}, { license: "MIT", author: "Its authors" }), "Copyright (c) Its authors"],
  [
    "another library bundled into it",
    {
      ...library("@a/b", { LICENSE: "terms", "index.js": "//#region ../node_modules/.pnpm/c@1/node_modules/c/x.js" }),
      ...library("c", { LICENSE: "the terms of c" }),
    },
    "==== c ====\n\nthe terms of c",
  ],
])("a library with %s", (_, files, expected) => {
  const w = world({ LICENSE: read("LICENSE"), ...files });
  expect(licencesOf(w.repo, ["src/own.ts", "node_modules/@a/b/index.js"])).toContain(expected);
});

test("a library with no licence stops the build", () => {
  const w = world(library("a", {}, { license: "UNLICENSED" }));
  expect(() => licencesOf(w.repo, ["node_modules/a/index.js"])).toThrow("node_modules/a has no licence file");
});
