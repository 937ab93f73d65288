// What Seatbelt is told. All but the last test run anywhere, since they only read the profile.
import { existsSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { claudeAccount } from "../../src/agents/cli/claude-account.ts";
import type { Openings } from "../../src/core/agent.ts";
import { packageCaches } from "../../src/stacks/caches.ts";
import { openSandbox } from "../../src/system/sandbox/index.ts";
import { run } from "../../src/system/spawn.ts";
import { writeHome } from "../support/cli-job.ts";
import { enter, world } from "../support/test-world.ts";
import type { World } from "../support/world.ts";

/** Whether the profile allows an operation on a path: the last clause that matches decides. */
function decides(profile: string, operation: string, path: string): boolean {
  const clauses = [...profile.matchAll(/^\((allow|deny) ([\w* -]+) \((subpath|literal) "(.*)"\)\)$/gm)];
  const last = clauses.findLast(
    ([, , operations, kind, target]) =>
      operations.split(" ").some((each) => operation.startsWith(each.replace("*", ""))) &&
      (path === target || (kind === "subpath" && path.startsWith(`${target}/`))),
  );
  return last ? last[1] === "allow" : operation.startsWith("file-read");
}

async function mac(setUp: (w: World) => unknown = () => undefined) {
  const w = world();
  const work = join(w.home, "state/runs/work");
  mkdirSync(work, { recursive: true });
  writeHome(w, { "Library/Keychains/login": "keys", "state/runs/other": "", ".claude.json": { oauthAccount: {} } });
  setUp(w);
  enter(w);
  const hide = [join(w.home, "state")];
  const standIns = [{ path: join(w.repo, ".git/config"), standIn: "/dev/null" }];
  const sandbox = await openSandbox(
    { write: [work], read: [w.repo], hide, standIns, network: true },
    packageCaches(),
    true,
  );
  onTestFinished(() => sandbox.close());
  const may = (operation: string, path: string, openings?: Openings) =>
    decides(sandbox.wrap(["true"], work, openings)[2], `file-${operation}-data`, path);
  return { w, work, sandbox, may };
}

test("the Keychain is open to Claude Code when it needs its login, and to nothing else", async () => {
  const { w, may } = await mac();
  const keychain = join(w.home, "Library/Keychains/login");
  const openings = (env: object) =>
    claudeAccount({ env: { HOME: w.home, ...env }, platform: "darwin", userSettings: "" })?.openings;
  expect([may("read", keychain, openings({})), may("write", keychain, openings({}))]).toEqual([true, true]);
  expect(may("read", keychain, openings({ ANTHROPIC_API_KEY: "dummy" }))).toBe(false);
  expect(may("read", keychain)).toBe(false);
});

test.each([
  "UV_CACHE_DIR",
  "npm_config_cache",
  "COREPACK_HOME",
  "PRE_COMMIT_HOME",
  "GRADLE_USER_HOME",
  "pnpm_config_cache_dir",
  "npm_config_cache_dir",
])("%s names a folder that can be written, and is not the user's", async (variable) => {
  const { w, work, sandbox, may } = await mac((each) => each.link("pnpm", process.execPath));
  const unconfined = sandbox.wrap(["sh", "-c", `echo "$${variable}"`], work).slice(3);
  const folder = (await run({ command: unconfined, cwd: work, env: w.env })).output.trim();
  expect([may("write", join(folder, "file")), folder.includes("/pawl/sandbox/")]).toEqual([true, true]);
  expect(may("write", join(w.home, ".npm/_npx/file"))).toBe(false);
});

test.each([
  "Library/Application Support/glab-cli/config.yml",
  "Library/Application Support/pypoetry/auth.toml",
  "Library/Application Support/Google/Chrome/Default/Cookies",
  "Library/Preferences/pnpm/rc",
  "Library/Preferences/pnpm/auth.ini",
  ".qwen/settings.json",
  "moved/.gemini/oauth_creds.json",
])("a token in %s cannot be read", async (name) => {
  const { w, may } = await mac((each) => {
    each.env.GEMINI_CLI_HOME = join(each.home, "moved");
    writeHome(each, { [name]: "_authToken=dummy" });
  });
  expect(may("read", join(w.home, name))).toBe(false);
});

test("the hidden folders above the workspace can be listed, and what else they hold cannot be read", async () => {
  const { work, may } = await mac();
  expect([may("read", dirname(work)), may("read", join(work, "../other"))]).toEqual([true, false]);
});

test.each([
  ["git@example.com:a/b.git", true],
  ["https://me:dummy@example.com/a/b.git", false],
])("with the remote %s, that git can read its settings is %s", async (url, isReadable) => {
  const { w, may } = await mac((each) => each.git("remote", "add", "origin", url));
  const config = join(w.repo, ".git/config");
  expect([may("read", config), may("write", config)]).toEqual([isReadable, false]);
});

test("the user's cache folder, as the system names it, can be written", async () => {
  const { w, may } = await mac((each) => {
    each.write({ "../bin/getconf": `#!/bin/sh\n[ $1 = DARWIN_USER_CACHE_DIR ] && echo "$HOME/C/"` });
    writeHome(each, { "C/clang": "" });
  });
  expect(may("write", join(w.home, "C/clang"))).toBe(true);
});

test.runIf(process.platform === "darwin")("Seatbelt takes the profile, and keeps to it", async () => {
  const { w, work, sandbox } = await mac();
  const command = "touch mine ~/theirs; cat ~/Library/Keychains/login; ls ..";
  const { output } = await run({ command, cwd: work, env: w.env, sandbox });
  expect([existsSync(join(work, "mine")), existsSync(join(w.home, "theirs"))]).toEqual([true, false]);
  expect([output.includes("keys"), output.includes("work")]).toEqual([false, true]);
});
