import { chmodSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { filesInPatch, nameOfFile } from "../../src/views/patch.ts";
import { proposalRows } from "../../src/views/proposals.ts";
import { world } from "../support/test-world.ts";
import type { World } from "../support/world.ts";

/** What git itself prints for a change. */
function patchOf(files: Record<string, string>, change: (w: World, path: (name: string) => string) => void) {
  const w = world(files);
  change(w, (name) => join(w.repo, name));
  w.commit();
  return `${w.git("-c", "core.quotePath=false", "diff-tree", "-p", "-r", "-M", "HEAD^", "HEAD")}\n`;
}

const NAMES = ["a b/c d", "a b/x b/x", "café", 'say "a"', "tab\there", "two\nlines", "back\\slash", "bell\x07\x01"];

test("every file keeps its name, whatever is in that", () => {
  const patch = patchOf({}, (w) => w.write(Object.fromEntries(NAMES.map((name) => [name, `${name.length}\n`]))));
  expect(filesInPatch(patch).map(({ path }) => path)).toEqual(NAMES.toSorted());
});

test("a plain rename has both names, and no body", () => {
  const patch = patchOf({ "old one": "1\n" }, (_, path) => renameSync(path("old one"), path('"new"')));
  expect(filesInPatch(patch)).toEqual([{ path: '"new"', from: "old one", body: "" }]);
});

test("a change of mode stays in the body", () => {
  const patch = patchOf({ a: "1\n" }, (_, path) => chmodSync(path("a"), 0o755));
  expect(filesInPatch(patch)).toEqual([{ path: "a", body: "old mode 100644\nnew mode 100755\n" }]);
});

test("a file that became a link is one file", () => {
  const patch = patchOf({ a: "1\n" }, (_, path) => {
    rmSync(path("a"));
    symlinkSync("b", path("a"));
  });
  expect(filesInPatch(patch)).toEqual([
    { path: "a", body: expect.stringMatching(/^deleted[^]*\nnew file mode 120000/) },
  ]);
});

test("a review shows changed lines that look like headers", () => {
  const diff = patchOf({ "t.sql": "-- a/kept\n" }, (w) => w.write({ "t.sql": "++ b/new\n" }));
  const rows = proposalRows({
    id: "p1",
    status: "open",
    reason: "",
    cause: "",
    files: [],
    attempt: 1,
    tests: [],
    diff,
  });
  expect(rows.flatMap(({ word, whole }) => (whole ? word : []))).toEqual([
    "t.sql",
    "@@ -1 +1 @@",
    "--- a/kept",
    "+++ b/new",
  ]);
});

test("a name is shown on one line", () => {
  expect(nameOfFile({ from: "a\u202e", path: "two\nlines" })).toBe("a\\u{202e} → two\\nlines");
});
