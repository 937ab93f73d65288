import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { rulingOn } from "../../../src/agents/anthropic/permissions.ts";
import { world } from "../../support/test-world.ts";
import { attempt, bash, call, NO_RULES } from "./harness.ts";

const effect = (tool: string, input: any, rules = {}, cwd = "/project") =>
  rulingOn({ tool, input }, { ...NO_RULES, ...rules }, cwd)?.effect ?? "allow";

test.each([
  "git push",
  "npm test && git push origin main",
  "true\ngit push",
  "echo a | sudo tee b",
  'echo "$(git push)"',
  "echo `npm publish`",
  "cat <(git push)",
  "cat <<E\n$(git push)\nE",
  "if true; then (git push &) fi",
  "f() { git push; }",
  "A=1 'git' pu\\sh",
  "/usr/bin/git -C . -c a=b --no-pager push",
  "env -u A B=1 timeout -s KILL 5s git push",
  "xargs -I {} git push {}",
  "find . -exec git push \\;",
  "bash -euo pipefail -c 'cd a; sh -c \"git push\"'",
  "bash <<E\ngit push\nE",
  "eval 'git push'",
  "pnpm -r --filter a publish",
  "npx pnpm publish",
  "time cargo +nightly publish",
])("denied by default: %j", (command) => {
  expect(effect("bash", { command })).toBe("deny");
});

test.each([
  "git stash push",
  "git commit -m push",
  "echo git push",
  "grep -r sudo .",
  "xargs grep sudo",
  "command -v sudo",
  "A=/bin/sudo ls",
  "cat <<'E' > a\n$(git push)\nE",
  "npm run publish-check",
  "sh -c 'echo $1' _ sudo",
  "",
])("allowed by default: %j", (command) => {
  expect(effect("bash", { command })).toBe("allow");
});

test.each([
  [{ allow: ["git push"] }, "git push", "allow"],
  [{ allow: ["git push origin dev"] }, "git push origin main", "deny"],
  [{ allow: ["git", "bash"] }, "git push", "deny"],
  [{ ask: ["Bash(git push:*)"] }, "git push", "ask"],
  [{ allow: ["git push"], deny: ["git"] }, "git push", "deny"],
  [{ allow: ["git push"], deny: ["git push --force*"] }, "git push origin --force-with-lease", "deny"],
  [{ deny: ["curl * example.com"] }, "curl -s a example.com", "deny"],
  [{ ask: ["bash"], allow: ["npm test"] }, "npm test -- a 2>&1 | tail -n 3 >/dev/null", "allow"],
  [{ ask: ["bash"], allow: ["bash(npm test *)"] }, "npm test", "allow"],
  [{ ask: ["bash"], allow: ["npm test"] }, "npm test; rm a", "ask"],
  [{ ask: ["bash"], allow: ["npm test"] }, "./npm test", "ask"],
  [{ ask: ["bash"], allow: ["npm test"] }, "npm tests", "ask"],
  [{ ask: ["bash"] }, "cd a && ls && git diff", "allow"],
  [{ ask: ["bash"] }, "{ cat a; } > b", "ask"],
  [{ ask: ["bash"] }, "git diff --output=a", "ask"],
  [{ ask: ["rm"] }, "rm a; sudo b", "deny"],
  [{ ask: ["rm"], allow: ["rm"] }, "rm a", "ask"],
  [{ deny: ["write(db/**)"] }, "echo a >> ./db/b", "deny"],
  [{ ask: ["bash"] }, "PATH=. ls", "ask"],
  [{ ask: ["bash"], allow: ["CI=*", "npm test"] }, "CI=1 npm test", "allow"],
])("with %j, %j is ruled %s", (rules, command, expected) => {
  expect(effect("bash", { command }, rules)).toBe(expected);
});

test.each([
  [{ ask: ["*"] }, "read", "a", "allow"],
  [{ ask: ["*"] }, "write", "a", "ask"],
  [{ deny: ["read(.env*)"] }, "read", "a/.env.local", "deny"],
  [{ deny: ["write(db/**)"] }, "edit", "a/../db/b", "deny"],
  [{ deny: ["write(db/**)"] }, "write", "/project/db/.b", "deny"],
  [{ deny: ["write(db/**)"] }, "read", "db/b", "allow"],
  [{ ask: ["write"], allow: ["edit(src/**)"] }, "write", "src/a", "allow"],
  [{ deny: ["mcp__db"] }, "mcp__db__drop", undefined, "deny"],
  [{ deny: ["mcp__db"] }, "mcp__dbx__drop", undefined, "allow"],
  [{ ask: ["mcp__db__*"], allow: ["mcp__db__query"] }, "mcp__db__query", undefined, "allow"],
])("with %j, %s %s is ruled %s", (rules, tool, path, expected) => {
  expect(effect(tool, { path }, rules)).toBe(expected);
});

test("a rule on a path holds through a symlink", () => {
  const w = world({ "db/a": "", "src/a": "" }, { commit: false });
  symlinkSync("../db", join(w.repo, "src/link"));
  expect(effect("write", { path: "src/link/b" }, { deny: ["write(db/**)"] }, w.repo)).toBe("deny");
  expect(effect("write", { path: "src/link/b" }, { ask: ["write"], allow: ["write(src/**)"] }, w.repo)).toBe("ask");
});

describe("in a conversation", () => {
  const settings = { permissions: { ...NO_RULES, ask: ["touch"], deny: ["rmdir"] } };

  test.each([
    ["echo > a; rmdir b", 'the rule "rmdir" denies `rmdir b`'],
    ["touch a", "nobody is there"],
  ])("no part of %j runs, and the attempt goes on", async (command, reason) => {
    const { w, events, results } = await attempt([bash(command), bash("echo > c")], { settings });
    expect([w.exists("a"), w.exists("c")]).toEqual([false, true]);
    expect(results()[0]).toEqual({ isError: true, text: expect.stringContaining(reason) });
    expect(events).toContainEqual({ type: "denied", tool: "bash", reason: expect.stringContaining(reason) });
  });

  test("a yes covers the one call that was shown", async () => {
    const questions: string[] = [];
    const ask = async (question: string) => questions.push(question) === 1;
    const { results } = await attempt([bash("touch a"), bash("touch a")], { settings, job: { ask } });
    expect(questions).toEqual(Array(2).fill('Allow this one call? bash {"command":"touch a"}'));
    expect(results().map(({ isError }) => isError)).toEqual([false, true]);
  });

  test("the hook reads each call and can veto it", async () => {
    const tool = "tee -a calls | grep -q keep || exit 0; echo 'keep is precious'; exit 2";
    const script = [call("write", { path: "keep", content: "" }), call("write", { path: "b", content: "" })];
    const { w, results } = await attempt(script, { settings: { hooks: { tool } } });
    expect([w.exists("keep"), w.exists("b"), results()[0].text]).toEqual([
      false,
      true,
      expect.stringContaining("precious"),
    ]);
    expect(JSON.parse(w.read("calls").split("\n")[0])).toEqual({ tool: "write", input: { path: "keep", content: "" } });
  });

  test("a hook that cannot start vetoes", async () => {
    const { w } = await attempt([bash("touch a")], { settings: { hooks: { tool: "./missing.sh" } } });
    expect(w.exists("a")).toBe(false);
  });
});
