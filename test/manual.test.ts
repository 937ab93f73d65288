// Does what the docs' worked examples say, with their own text.
import { readdirSync, readFileSync, existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { scripted, write } from "./support/scripted.ts";
import { world } from "./support/test-world.ts";
import { CLI, ROOT, type World } from "./support/world.ts";

const blocks = (page: string) =>
  [...readFileSync(join(ROOT, "docs", page), "utf8").matchAll(/^```\w+\n([^]*?)^```/gm)].map((match) => match[1]);

function shell(w: World, script: string) {
  w.link("pawl", CLI);
  return w.spawn(["sh", "-c", script]).done;
}

const PACKAGE = { "package.json": '{"scripts":{"test":"node --test"}}' };
const nodeTest = (body: string) => `require("node:test")("it", () => require("node:assert").ok(${body}));`;

test("the overnight refactor", async () => {
  const [settings, evening, morning] = blocks("overnight-refactor.md");
  const w = world({
    ...PACKAGE,
    "src/a.js": "exports.ok = 1; // moment",
    "src/b.js": "// moment",
    "test/a.test.js": nodeTest('require("../src/a").ok'),
  });
  const spend = `echo '{"type":"usage","costUsd":1}'`;
  const agent = scripted(
    w,
    `echo > src/b.js; ${spend}`,
    `echo > src/a.js; ${spend}`,
    `echo 'exports.ok = 1;' > src/a.js; ${spend}`,
  );
  w.commit({ "pawl.yaml": `${settings}agent: { command: ${agent.command} }` });
  expect((await shell(w, evening)).code).toBe(0);
  expect((await shell(w, `set -e\n${morning}`)).code).toBe(0);
  expect([agent.calls(), w.read("src/a.js"), w.read("dates.html")]).toEqual([
    3,
    "exports.ok = 1;\n",
    expect.stringContaining("moment imports"),
  ]);
});

test("the task list", async () => {
  const [plan, command] = blocks("task-lists.md");
  const w = world({
    ...PACKAGE,
    "plan.md": plan,
    "scripts/check-slugify.mjs": 'import "../slugify.js";',
    "test/a.test.js": nodeTest("1"),
  });
  const codeAndTest = (name: string) =>
    `${write(`test/${name}.test.js`, nodeTest(`require("../${name}")`))}\ntouch ${name}.js; echo DONE >> STATUS.md`;
  const agent = scripted(w, "touch slugify.js", codeAndTest("links"), codeAndTest("sitemap"), "true");
  w.commit({ "pawl.yaml": `agent: { command: ${agent.command} }` });
  expect((await shell(w, command)).code).toBe(0);
  expect(`${w.git("show", "pawl/site:plan.md")}\n`).toBe(plan.replaceAll("[ ] T", "[x] T"));
});

test("every link in the manual leads somewhere", () => {
  for (const page of [
    "README.md",
    ...readdirSync(join(ROOT, "docs"))
      .filter((name) => name.endsWith(".md"))
      .map((name) => `docs/${name}`),
  ]) {
    const links = [...readFileSync(join(ROOT, page), "utf8").matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(
      (match) => match[1],
    );
    expect(
      links.filter((link) => !existsSync(join(ROOT, dirname(page), link))),
      page,
    ).toEqual([]);
  }
});
