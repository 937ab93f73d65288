import { symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { expect, test } from "vitest";
import { glob } from "../../src/system/glob.ts";
import { world } from "../support/test-world.ts";

test("a glob finds files and folders at its depth, and enters neither node_modules nor a link", () => {
  const files = ["x", "a/x", "a/b/x", "a/b/y", "a/c/x/inner", "a/b/c/x", "a/node_modules/x"];
  const w = world(Object.fromEntries(files.map((path) => [path, ""])), { commit: false });
  symlinkSync("b", join(w.repo, "a/link"));
  const found = (pattern: string) => glob(w.repo, pattern).map((path) => relative(w.repo, path));
  expect(found("*/*/x")).toEqual(["a/b/x", "a/c/x"]);
  expect(found("*/c/x/")).toEqual(["a/c/x"]);
  expect(found("{a,a/b}/x")).toEqual(["a/b/x", "a/x"]);
  expect(found("a/b/*")).toEqual(["a/b/c", "a/b/x", "a/b/y"]);
  expect(found("**/x")).toEqual(["a/b/c/x", "a/b/x", "a/c/x", "a/x", "x"]);
  expect(found("*/*/absent")).toEqual([]);
});
