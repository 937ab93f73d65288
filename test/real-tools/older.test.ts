// Projects pin old tools. A probe that does not fit one must not break it.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { check, outline } from "../support/evidence.ts";
import { TOOLS, toolWorld } from "./tools.ts";

function olderWorld(files: Record<string, string>) {
  if (!existsSync(join(TOOLS, "older-go.pins"))) throw new Error("Run .ci/install-older first.");
  const w = toolWorld(files);
  w.env.PATH = [join(TOOLS, "older-npm/node_modules/.bin"), join(TOOLS, "older-go/bin"), w.env.PATH].join(":");
  return w;
}

const SUITE = `describe("sum", () => {
  it("adds", () => {});
  it("carries", () => { throw new Error("1 is not 2"); });
  it.skip("later", () => {});
});`;

test.each([
  ["jest", "24.9.0"],
  ["mocha", "3.5.3"],
])("%s %s names each test", async (runner, version) => {
  const w = olderWorld({ "package.json": "{}", "a.test.js": SUITE });
  expect(outline(await check(w, `${runner} --version && ${runner} a.test.js`))).toEqual([
    "passed a.test.js > sum > adds",
    "skipped a.test.js > sum > later",
    "test a.test.js > sum > carries",
  ]);
  expect(w.read("../check.log")).toContain(version);
});

test("nyc 14 works in the sandbox", async ({ skip }) => {
  const w = olderWorld({ "package.json": "{}", "a.test.js": 'it("adds", () => {});' });
  skip(!w.link("bwrap"), "it needs bubblewrap");
  w.commit({}, "Start");
  const { code, stdout } = await w.pawl("check", "--sandbox", "--check", "nyc mocha a.test.js");
  expect([code, stdout]).toEqual([0, expect.stringContaining("1 passed")]);
});

test.each(["p", "p_test"])("Go 1.22 says why package %s does not compile", async (name) => {
  const w = olderWorld({
    "go.mod": "module m\ngo 1.21\n",
    "a/a.go": "package p\n",
    "a/a_test.go": `package ${name}\nimport "testing"\nfunc TestA(t *testing.T) { absent() }\n`,
  });
  const { failures } = await check(w, "go test ./...");
  expect(failures).toMatchObject([{ id: "m/a", file: "a/a_test.go", line: 3, message: "undefined: absent" }]);
  expect(w.read("../check.log")).toContain("undefined: absent");
  await check(w, "go version");
  expect(w.read("../check.log")).toContain("go1.22");
});
