import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { remoteOf } from "../support/remote.ts";
import { append, flag, QUICK, runWith, scripted } from "../support/scripted.ts";
import { world } from "../support/test-world.ts";
import { alive, type World } from "../support/world.ts";

const WEBHOOK = { "pawl.yaml": "notify:\n  webhook: ${TELL}\n" };
const GIVE_UP = append("STATUS.md", 'BLOCKED: <!channel> @here <http://x|click> & "$(id)"');

async function listener(status = 200) {
  const posts: any[] = [];
  const server = createServer(async (request, response) => {
    posts.push(await json(request));
    response.writeHead(status).end();
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close());
  return { posts, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/services/T0/B0/s3cr3t` };
}

function standIn(w: World, names: string[], script: string) {
  for (const name of names) writeFileSync(join(w.bin, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
}

test("the webhook hears that a person is needed, as plain text, and its address is recorded nowhere", async () => {
  const w = world(WEBHOOK);
  const { posts, url } = await listener();
  w.env.TELL = url;
  const run = await runWith(w, [`echo "$TELL" | tee -a STATUS.md; ${GIVE_UP}`], ...QUICK);
  expect([run.code, posts.length]).toEqual([5, 1]);
  expect(posts[0].text).toMatch(/^pawl: r needs a person\n.*&lt;!channel&gt; .*&amp;.*\n2 iterations/);
  expect(posts[0].text).not.toMatch(/[<>]|@here/);
  expect((await w.spawn(["grep", "-rl", "s3cr3t", ".git"]).done).stdout).toBe("");
});

test("a notification that cannot be sent changes no outcome", async () => {
  const w = world({ "pawl.yaml": "notify:\n  desktop: true\n  webhook: ${TELL}\n" });
  const unset = await runWith(w, ["touch fixed"], ...QUICK);
  expect([unset.code, unset.result.notices.join()]).toEqual([0, expect.stringMatching(/TELL is not set.*desktop/)]);
  w.env.TELL = (await listener(500)).url;
  const refused = await w.pawl("resume", "r", "--json");
  expect([refused.code, refused.json.notices]).toEqual([0, expect.arrayContaining([expect.stringContaining("500")])]);
});

test("a webhook address that is written out is never pushed", async () => {
  const { url } = await listener();
  const w = world();
  const remote = remoteOf(w);
  w.write({ "pawl.yaml": `notify: { webhook: "${url}" }\n` });
  await w.pawl("run", "--name=r", "--push", ...QUICK, ...scripted(w, "touch fixed").flags);
  expect(JSON.stringify(remote.events())).not.toContain("s3cr3t");
  await w.pawl("resume", "r", "--push");
  expect(JSON.stringify(remote.events())).not.toContain("s3cr3t");
});

test("the desktop notice gets the agent's words as an argument", async () => {
  const w = world({ "pawl.yaml": "notify: { desktop: true }\n" });
  const shown = flag(w, "shown");
  standIn(w, ["notify-send", "osascript"], `printf '[%s]' "$@" > ${shown.path}`);
  await runWith(w, [GIVE_UP], ...QUICK);
  expect(shown.read()).toMatch(/\[pawl: r needs a person]\[The agent gave up: .*"\$\(id\)"\n2 iterations.*]$/);
});

test("the machine is kept awake until the run ends", async () => {
  const w = world();
  const held = flag(w, "held");
  standIn(w, ["systemd-inhibit", "caffeinate"], `echo $$ > ${held.path}; for last; do :; done; exec "$last"`);
  const run = await runWith(w, [`${held.await}; sleep 0.2; kill -0 $(cat ${held.path}) && touch fixed`], ...QUICK);
  expect([run.result.outcome, run.calls(), alive(Number(held.read()))]).toEqual(["done", 1, false]);
});
