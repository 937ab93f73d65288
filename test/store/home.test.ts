import { mkdirSync, statSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { expect, test } from "vitest";
import { digest } from "../../src/core/text.ts";
import { runFolder } from "../../src/store/folder.ts";
import { flag, runWith } from "../support/scripted.ts";
import { enter, world } from "../support/test-world.ts";
import type { World } from "../support/world.ts";

const workspacesOf = (w: World, run: string) =>
  runFolder({ root: w.repo, gitDir: join(w.repo, ".git") }, run).workspaces;

test("no check runs below a hidden folder, and other users are kept out of the workspaces", async () => {
  const w = world();
  const places = flag(w, "places");
  const check = ["--check", `pwd >> ${places.path}; test -f fixed`];
  await w.pawl("check", ...check);
  await runWith(w, ["touch fixed"], ...check);
  const distinct = new Set(places.read().trim().split("\n"));
  expect([...distinct].map((path) => relative(w.home, path).replace(/-\d+/, "-N"))).toEqual(
    ["0", "0", "proof"].map((slot) => `pawl-workspaces/my-repo-N/${slot}/files/my repo`),
  );
  expect(statSync(join(w.home, "pawl-workspaces")).mode & 0o777).toBe(0o700);
});

test.each([
  ["state", "state/pawl"],
  ["home/.local/state", "home/pawl-workspaces"],
])("with XDG_STATE_HOME at %s, workspaces are in %s", (state, expected) => {
  const w = world();
  w.env.XDG_STATE_HOME = join(w.base, state);
  enter(w);
  expect(dirname(workspacesOf(w, "r"))).toBe(join(w.base, expected));
});

test("a run finds the workspace that release 0.1.0 made for it", () => {
  const w = world();
  enter(w);
  const made = join(w.home, ".local/state/pawl", `my-repo-${digest(join(w.repo, ".git")).slice(0, 8)}`, "r");
  mkdirSync(made, { recursive: true });
  expect(workspacesOf(w, "r")).toBe(made);
});
