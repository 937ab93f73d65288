import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Pace } from "../../src/delivery/pace.ts";
import { remoteOf } from "../support/remote.ts";
import { flag, QUICK, runWith, scripted, write } from "../support/scripted.ts";
import { world } from "../support/test-world.ts";
import { until } from "../support/world.ts";

const WORKFLOW = write(".github/workflows/ci.yml", "on: push\n");
/** As GitHub treats the token of an Actions job. */
const NO_WORKFLOWS = `#!/bin/sh
while read old new ref; do [ -z "$(git rev-list -1 $new --not --all -- .github/workflows)" ] || exit 1; done`;

function guarded(files = {}) {
  const w = world(files);
  const remote = remoteOf(w);
  writeFileSync(join(remote.path, "hooks/pre-receive"), NO_WORKFLOWS, { mode: 0o755 });
  return { w, remote };
}

test("a discarded attempt that edits a workflow keeps nothing else from the remote, nor from another machine", async () => {
  const { w, remote } = guarded({ kept: "" });
  const steps = [`${WORKFLOW}; rm kept`, "touch fixed"];
  const { code } = await runWith(w, steps, ...QUICK, "--check=test -f kept", "--push", "--max-iterations=1");
  expect([code, remote.events().at(-1).type]).toEqual([3, "ended"]);
  expect(remote.refs()).not.toContain("refs/pawl/r/attempts/1");
  expect((await remote.clone().pawl("resume", "r", "--push", "--max-iterations=2")).code).toBe(0);
  expect(remote.git("ls-tree", "--name-only", "pawl/r")).toBe("fixed\nkept");
});

test("a branch that the remote refuses is exit 1, and its spend is still recorded there", async () => {
  const { w, remote } = guarded();
  const { code, result } = await runWith(w, [`${WORKFLOW}; touch fixed`], ...QUICK, "--push");
  expect([code, result.outcome, result.unpushed]).toEqual([1, "done", true]);
  expect(result.notices.join()).toContain("changes a workflow");
  expect(remote.events().at(-1).type).toBe("ended");
});

test("however launches and spend ask for pushes, a minute has room left for the ending", () => {
  const pace = new Pace(300_000);
  const times: number[] = [];
  for (let now = 0, turn = 0; turn < 200; turn++, now += (turn * 7919) % 9000) {
    now += pace.wait(turn % 3 ? "news" : "launch", now);
    pace.note(now);
    times.push(now);
  }
  const busiest = Math.max(...times.map((from) => times.filter((it) => it >= from && it < from + 60_000).length));
  expect(busiest).toBe(5);
});

test("a run that is live on another machine is not shown as crashed", async () => {
  const w = world();
  const remote = remoteOf(w);
  const go = flag(w, "go");
  const agent = scripted(w, `${go.await}; touch fixed`);
  const worker = remote.clone().start("run", "--name=r", "--push", ...QUICK, ...agent.flags);
  await until(agent.calls);
  w.git("fetch", "-q", "origin", "refs/pawl/*:refs/pawl/*");
  expect((await w.pawl("status")).stdout).toMatch(/^r +elsewhere/m);
  const { stdout } = await w.pawl("status", "r");
  go.set();
  await worker.done;
  await w.spawn(["sh", "-c", /Fetch +(.*)/.exec(stdout)![1]]).done;
  expect((await w.pawl("status")).stdout).toMatch(/^r +done/m);
});

test("gh is given the host that an SSH alias stands for", async () => {
  const w = world();
  const remote = remoteOf(w);
  const calls = flag(w, "calls");
  const url = "git@github.localhost-work:acme/shop.git";
  w.git("config", `url.${remote.path}.insteadOf`, url);
  w.git("remote", "set-url", "origin", url);
  writeFileSync(join(w.bin, "ssh"), '#!/bin/sh\n[ "$1" = -G ] && echo hostname github.localhost', { mode: 0o755 });
  writeFileSync(join(w.bin, "gh"), `#!/bin/sh\necho "$@" >> ${calls.path}; echo []`, { mode: 0o755 });
  await runWith(w, ["touch fixed"], ...QUICK, "--pr");
  expect(calls.read()).toMatch(/^pr create .*--repo=git@github\.localhost:acme\/shop\.git$/m);
});
