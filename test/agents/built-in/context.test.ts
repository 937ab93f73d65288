import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { contextCost } from "../../../src/agents/anthropic/context-cost.ts";
import { attempt, call, prepare, settingsWith } from "./harness.ts";

const skill = (description: string) => `---\nname: x\ndescription: ${description}\n---\nThe long body.`;

test("the system prompt and tools take under 4 kB, and the parts add up to the request", async () => {
  const { requests, w, job } = await attempt([], { files: { "AGENTS.md": "Use tabs." } });
  const parts = await contextCost(settingsWith(), w.repo, job.briefing);
  expect(parts.map(({ part }) => part)).toEqual(expect.arrayContaining(["AGENTS.md", "tool bash", "briefing"]));
  expect(requests[0].bytes).toBeLessThan(4000);
  expect(parts.reduce((sum, { bytes }) => sum + bytes, 0) / requests[0].bytes).toBeGreaterThan(0.85);
});

test("each turn reads the whole of the last from the cache, and attempts share their opening", async () => {
  const [one, two] = [await attempt([call("checks"), call("checks")]), await attempt([])];
  const [, second, third] = one.requests.map(({ billed }) => billed!);
  expect(third.cacheReadTokens).toBe(second.cacheReadTokens + second.cacheWriteTokens);
  expect(JSON.stringify(one.requests[2].body).match(/cache_control/g)).toHaveLength(2);
  expect(two.requests[0].body).toEqual(one.requests[0].body);
});

test("loads AGENTS.md and CLAUDE.md, from the root down to the working folder", async () => {
  const files = {
    "AGENTS.md": "\uFEFFRoot.",
    "CLAUDE.md": "Also.",
    "a/b/CLAUDE.md": "Near.",
    "c/AGENTS.md": "Far.",
    ".claude": "",
    ".agents/skills": "",
  };
  const { run, w, requests } = await prepare([], { files });
  await run({ cwd: join(w.repo, "a/b") });
  expect(requests[0].body.system[0].text).toMatch(
    /\n\n# \.\.\/\.\.\/AGENTS\.md\nRoot\.\n\n# \.\.\/\.\.\/CLAUDE\.md\nAlso\.\n\n# CLAUDE\.md\nNear\.$/,
  );
});

test("instructions that link out of the workspace are not sent", async () => {
  const { run, w, requests } = await prepare([]);
  writeFileSync(join(w.home, "private"), "Private.");
  symlinkSync(join(w.home, "private"), join(w.repo, "AGENTS.md"));
  await run();
  expect(requests[0].body.system[0].text).not.toContain("Private.");
});

test("skills are listed by path and description, and read on demand", async () => {
  const files = {
    ".claude/skills/release/SKILL.md": skill(">\n  Cuts a\n  release."),
    ".agents/skills/odd/SKILL.md": skill("[not: yaml"),
    ".agents/skills/plain/SKILL.md": "No front matter.",
    ".agents/skills/README.md": "Not a skill.",
  };
  const { requests, results } = await attempt([call("read", { path: ".claude/skills/release/SKILL.md" })], { files });
  expect(requests[0].body.system[0].text.split("\n").slice(-3)).toEqual([
    "- .agents/skills/odd/SKILL.md: ",
    "- .agents/skills/plain/SKILL.md: ",
    "- .claude/skills/release/SKILL.md: Cuts a release.",
  ]);
  expect(results()[0].text).toContain("The long body.");
});
