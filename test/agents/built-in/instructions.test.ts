import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { attempt, NO_RULES, type Options, prepare } from "./harness.ts";

const systemWith = async (files: Record<string, string>, options?: Options): Promise<string> =>
  (await attempt([], { files, ...options })).requests[0].body.system[0].text;
const marksIn = (text: string) => text.match(/MARK_\w+/g) ?? [];

test("imports are followed from the file that has them, once each, and not from code or addresses", async () => {
  const system = await systemWith({
    "AGENTS.md": "MARK_AGENTS",
    "CLAUDE.md": "@AGENTS.md\nSee @docs/a.md. Not `see @no.md `, me@no.md or @missing\n```\n@no.md\n```\n",
    "docs/a.md": "MARK_A @b\\ c.md#part @../CLAUDE.md",
    "docs/b c.md": "MARK_B",
    "no.md": "MARK_NO",
  });
  expect(marksIn(system)).toEqual(["MARK_AGENTS", "MARK_A", "MARK_B"]);
});

test("a rule is given whole, unless it is for some paths", async () => {
  const system = await systemWith({
    ".claude/rules/deep/style.md": "MARK_STYLE",
    ".claude/rules/api.md": '---\npaths: ["src/api/**"]\n---\nMARK_API',
    ".claude/rules/odd.md": "---\npaths: *.ts\n---\nMARK_ODD",
  });
  expect(marksIn(system)).toEqual(["MARK_STYLE", "MARK_ODD"]);
  expect(system).toContain("- .claude/rules/api.md: src/api/**");
});

test("an import reaches nothing outside the workspace, and nothing that is denied", async () => {
  const files = {
    "CLAUDE.md": "@../outside @link @private.txt @open.txt",
    "private.txt": "MARK_PRIVATE",
    "open.txt": "MARK_OPEN",
  };
  const t = await prepare([], { files, settings: { permissions: { ...NO_RULES, deny: ["read(private.*)"] } } });
  writeFileSync(join(t.w.base, "outside"), "MARK_OUTSIDE");
  symlinkSync(join(t.w.base, "outside"), join(t.w.repo, "link"));
  await t.run();
  expect(marksIn(t.requests[0].body.system[0].text)).toEqual(["MARK_OPEN"]);
});

test("imports that there is no room for are named", async () => {
  const system = await systemWith({
    "AGENTS.md": "@a @b @c @d",
    a: "a\n".repeat(15e3),
    b: "b\n".repeat(15e3),
    c: "c\n".repeat(15e3),
    d: "MARK_D",
  });
  expect([marksIn(system), system.split("\n").at(-1)]).toEqual([[], "- d: any file"]);
});

test.each([
  ["work", true],
  ["examine", false],
] as const)("in the role %s, being told to mend the code is %s", async (role, isTold) => {
  const system = await systemWith({}, { job: { role } });
  expect([system.includes("Mend the cause"), system.includes("leave it failing")]).toEqual([isTold, !isTold]);
});
