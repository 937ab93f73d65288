import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sandboxProblem } from "../../src/system/sandbox/index.ts";
import { QUICK } from "../support/scripted.ts";
import { world } from "../support/test-world.ts";
import { alive, CLI, until } from "../support/world.ts";

const hasBubblewrap = process.platform === "linux" && !(await sandboxProblem());

test.runIf(hasBubblewrap).each([
  [["doctor"], 1],
  [["run", ...QUICK, "--agent-cmd", "touch fixed"], 2],
])("on Alpine, %j says what is wrong", async (args, status) => {
  const w = world();
  w.link("bwrap");
  // The native module takes this file for the sign of musl.
  const etc = join(w.base, "etc");
  mkdirSync(etc);
  writeFileSync(join(etc, "alpine-release"), "3.22.0\n");
  const alpine = ["bwrap", "--dev-bind", "/", "/", "--bind", etc, "/etc"];
  const { code, stdout, stderr } = await w.spawn([...alpine, process.execPath, CLI, ...args]).done;
  expect([code, stdout + stderr]).toEqual([status, expect.stringContaining("Use a system with glibc")]);
});

test("a program whose mark cannot be seen, as with Apple's own, still ends when pawl is killed", async () => {
  const w = world();
  const unmarked = `ulimit -S -m unlimited; exec env -i /bin/sh -c 'echo $$ > "${w.repo}/pid"; exec /bin/sleep 120'`;
  const { child } = w.start("run", ...QUICK, "--agent-cmd", unmarked);
  const pid = await until(() => w.exists("pid") && Number(w.read("pid")));
  child.kill("SIGKILL");
  expect(await until(() => !alive(Number(pid)), "it to end")).toBe(true);
});
