// Repositories that need a newer git, git-lfs or git-crypt.
import { existsSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { remoteOf } from "../support/remote.ts";
import { QUICK, runWith } from "../support/scripted.ts";
import { world } from "../support/test-world.ts";
import { TOOLS } from "./tools.ts";

function gitWorld(...initFlags: string[]) {
  const w = world();
  if (!existsSync(join(TOOLS, "git.pins")) || !w.link("git-crypt")) throw new Error("Run .ci/install-git first.");
  rmSync(join(w.bin, "git"));
  for (const name of ["git", "git-lfs"]) w.link(name, join(TOOLS, "git/bin", name));
  rmSync(join(w.repo, ".git"), { recursive: true });
  w.git("init", "-qb", "main", ...initFlags);
  return w;
}

test.each([["--no-sandbox"], ["--in-place"]])("reftable: edits land, and a resume goes on (%s)", async (mode) => {
  const w = gitWorld("--ref-format=reftable");
  w.commit({ a: "old", keep: "" });
  const checks = [...QUICK, "--check", "test -f keep"];
  const run = await runWith(w, ["echo new > a", "rm keep", "touch keep fixed"], ...checks, mode, "--max-iterations=2");
  expect([(await w.pawl("resume", "--max-iterations=3")).code, run.changed()]).toEqual([0, ["a", "fixed"]]);
});

test("the demo runs where reftable is the default", async () => {
  const w = gitWorld();
  w.env.GIT_DEFAULT_REF_FORMAT = "reftable";
  expect((await w.pawl("demo")).code).toBe(0);
});

test("LFS: the agent can take an edit back, a large file ships, and its object is pushed", async () => {
  const w = gitWorld();
  w.git("lfs", "install", "--local");
  w.git("lfs", "track", "*.bin");
  w.commit({ "logo.bin": "logo" });
  const remote = remoteOf(w);
  w.git("remote", "set-url", "origin", `file://${remote.path}`);
  w.git("lfs", "push", "--all", "origin");
  const step = "echo x >> logo.bin; git checkout logo.bin; cp logo.bin fixed; head -c 12000000 /dev/zero > big.bin";
  const run = await runWith(w, [step], ...QUICK, "--push");
  expect([run.code, run.changed(), run.onBranch("fixed")]).toEqual([0, ["big.bin", "fixed"], "logo"]);
  w.git("lfs", "install", "--skip-repo");
  expect(statSync(join(remote.clone("pawl/r").cwd, "big.bin")).size).toBe(12_000_000);
});

test.each([["--no-sandbox"], ["--sandbox"]])(
  "git-crypt: the agent reads plain text, and commits hold none (%s)",
  async (mode) => {
    const w = gitWorld();
    w.link("bwrap");
    await w.spawn(["git-crypt", "init"]).done;
    w.commit({ ".gitattributes": "vault/* filter=git-crypt", "vault/a": "blue" });
    const run = await runWith(
      w,
      ["rm vault/a; git checkout vault/a; cp vault/a fixed; echo red > vault/b"],
      ...QUICK,
      mode,
    );
    expect([run.changed(), run.onBranch("fixed")]).toEqual([["fixed", "vault/b"], "blue"]);
    expect(run.onBranch("vault/b")).toContain("GITCRYPT");
  },
);
