import * as fs from "node:fs";
import { createServer as createHttpServer } from "node:http";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { shellWord } from "../../src/core/text.ts";
import { packageCaches } from "../../src/stacks/caches.ts";
import { type Bounds, openSandbox, sandboxProblem } from "../../src/system/sandbox/index.ts";
import { admits, parseHost } from "../../src/system/sandbox/proxy.ts";
import { seatbeltProfile } from "../../src/system/sandbox/seatbelt.ts";
import { run } from "../../src/system/spawn.ts";
import { enter, world } from "../support/test-world.ts";

const problem = process.platform === "linux" ? await sandboxProblem() : "These tests are for bubblewrap.";
if (problem) console.warn(`Skipping the sandbox's tests. ${problem}`);

/** A home folder with `files`, and a workspace below pawl's hidden state, as in a real run. */
function machine(files: Record<string, string> = {}) {
  const w = world();
  w.link("bwrap");
  enter(w);
  const home = (name: string) => join(w.home, name);
  const workspace = home("state/work space");
  fs.mkdirSync(workspace, { recursive: true });
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(dirname(home(name)), { recursive: true });
    fs.writeFileSync(home(name), text);
  }
  async function open({ write = [], read = [], hide = [], network = true }: Partial<Bounds> = {}) {
    const sandbox = await openSandbox(
      {
        write: [workspace, ...write],
        read: [w.repo, ...read],
        hide: [home("state"), ...hide],
        network,
      },
      packageCaches(),
    );
    onTestFinished(() => sandbox.close());
    const sh = (command: string | string[], more = {}) =>
      run({ command, cwd: workspace, env: w.env, sandbox, ...more });
    return { sandbox, sh };
  }
  return { w, home, workspace, open };
}

async function listening(server, where: string | number = 0) {
  await new Promise((resolve) => server.listen(where === 0 ? { port: 0, host: "127.0.0.1" } : where, resolve));
  onTestFinished(() => void server.close());
  return server.address().port;
}
const greeter = () => createServer((socket) => socket.on("error", () => {}).end("hello"));
const dial = (where: string | number) => [
  "node",
  "-e",
  `net.connect(${JSON.stringify(typeof where === "number" ? { port: where, host: "127.0.0.1" } : where)})
     .on("error", () => console.log("refused")).pipe(process.stdout)`,
];

describe.skipIf(problem)("bubblewrap", () => {
  test("enforces the bounds, and `allows` says the same", async () => {
    const names = ["notes", ".ssh/id", ".netrc", ".config/gh/hosts.yml", ".cargo/credentials.toml", ".cargo/bin/tool"];
    names.push(".cargo/registry/crate", ".npm/_npx/tool", "state/journal", "state/work space/code");
    names.push("state/work space/.git/config", "state/work space/deep/held/check");
    const { w, home, workspace, open } = machine(Object.fromEntries(names.map((name) => [name, "content"])));
    const at = (name: string) => join(workspace, name);
    w.write({ tracked: "content", "../tmp/loose": "content" });
    const links = { key: home(".ssh/id"), notes: home("notes"), own: "code", ssh: home(".ssh"), loop: "loop" };
    for (const [name, to] of Object.entries({ ...links, out: home("new"), in: "new" })) fs.symlinkSync(to, at(name));
    fs.symlinkSync(at("code"), home("state/link"));
    const { sandbox, sh } = await open({ read: [at(".git"), home("absent")], hide: [at("deep/held"), home("gone")] });

    const expected = {
      [at("code")]: "rw",
      [at("own")]: "rw",
      [join(w.base, "tmp/loose")]: "rw",
      [home(".cargo/registry/crate")]: "rw",
      [home(".cargo/bin/tool")]: "r",
      [home("notes")]: "r",
      [at("notes")]: "r",
      [`${at("ssh")}/../notes`]: "r",
      [at(".git/config")]: "r",
      [join(w.repo, "tracked")]: "r",
      [at("deep/held/check")]: "",
      [at("key")]: "",
      [at("ssh/id")]: "",
      [at("loop")]: "",
      [home("state/link")]: "",
      [home("state/journal")]: "",
      [home(".netrc")]: "",
      [home(".config/gh/hosts.yml")]: "",
      [home(".cargo/credentials.toml")]: "",
      [home(".npm/_npx/tool")]: "",
    };
    const paths = Object.keys(expected);
    const dangling = [at("in"), at("out"), home("absent"), join(w.bin, "new")];
    const { output } = await sh(
      `for p in ${[...paths, ...dangling].map(shellWord).join(" ")}; do
         grep -qs content "$p" && printf r; (echo written >> "$p") 2>/dev/null; echo; done`,
    );
    const written = (path: string) => fs.existsSync(path) && fs.readFileSync(path, "utf8").includes("written");
    const said = (path: string) =>
      (sandbox.allows(path, "read") ? "r" : "") + (sandbox.allows(path, "write") ? "w" : "");
    const enforced = (path: string, index: number) =>
      output.split("\n")[index] + (path !== home("state/link") && written(path) ? "w" : "");
    expect(Object.fromEntries(paths.map((path, index) => [path, enforced(path, index)]))).toEqual(expected);
    expect(Object.fromEntries(paths.map((path) => [path, said(path)]))).toEqual(expected);
    expect(dangling.map(written)).toEqual([true, false, false, false]);
    expect(dangling.map((path) => sandbox.allows(path, "write"))).toEqual([true, false, false, false]);
  });

  test("keeps a hidden folder where it is, and grants nothing through a link made later", async () => {
    const { home, workspace, open } = machine({ "state/work space/deep/held/check": "content", ".ssh/id": "content" });
    const { sandbox, sh } = await open({ hide: [join(workspace, "deep/held")], read: [join(workspace, "later")] });
    await sh(`mv deep moved; ln -s ${home(".ssh/id")} later`);
    expect(fs.readdirSync(workspace)).toEqual(["deep", "later"]);
    expect((await sh("cat later deep/held/check")).output).not.toContain("content");
    expect(sandbox.allows(join(workspace, "later"), "read")).toBe(false);
    const again = await open({ write: [join(workspace, "later")] });
    const openings = { read: [join(workspace, "later")] };
    expect((await again.sh("cat later", { openings })).output).not.toContain("content");
  });

  test("makes missing writable folders, and leaves nothing else behind", async () => {
    const { home, workspace, open } = machine();
    const { sandbox, sh } = await open({ write: [home("out/put")], hide: [join(workspace, ".env")] });
    expect((await sh("touch ~/out/put/file")).code).toBe(0);
    sandbox.close();
    expect(fs.readdirSync(workspace)).toEqual([]);
    expect(fs.readdirSync(home(".cache/pawl/sandbox")).filter((name) => name.startsWith("open-"))).toEqual([]);
  });

  test("gives a login back to one program only", async () => {
    const { home, open } = machine({ ".codex/auth.json": "login" });
    const { sh } = await open();
    const line = "cat ~/.codex/auth.json && touch ~/.codex/session";
    expect(await sh(line, { openings: { write: [home(".codex")] } })).toMatchObject({ code: 0, output: "login" });
    expect((await sh(line)).output).not.toContain("login");
  });

  test("shows package managers their settings without the tokens", async () => {
    const { home, open } = machine({
      ".npmrc": "registry=https://user:stand-in@npm.example/\n//npm.example/:_authToken=stand-in\nfund=false\n",
      ".m2/settings.xml": "<server><id>a</id><password>stand-in</password></server>",
    });
    const { sandbox, sh } = await open();
    const { output } = await sh("cat ~/.npmrc ~/.m2/settings.xml");
    expect(output).toBe("registry=https://npm.example/\n\nfund=false\n<server><id>a</id></server>");
    expect(sandbox.allows(home(".npmrc"), "read")).toBe(false);
  });

  test("lets a linter write its cache, apart from the user's", async () => {
    const { home, open } = machine({ ".cache/standard/v17/results": "yours" });
    const { sh } = await open();
    const folder = "~/.cache/standard/v17";
    expect(await sh(`mkdir -p ${folder} && echo its >> ${folder}/results && cat ${folder}/results`)).toMatchObject({
      output: "its\n",
    });
    expect(fs.readFileSync(home(".cache/standard/v17/results"), "utf8")).toBe("yours");
  });

  test("shows no other process and holds no capability", async () => {
    const { w, open } = machine();
    const { child } = w.spawn(["sleep", "60"], { env: { OUTSIDE: "stand-in" } });
    const { sandbox, sh } = await open();
    const { output } = await sh("cat /proc/[0-9]*/environ 2>&1; echo; grep ^Cap /proc/self/status");
    expect(output).toContain("HOME=");
    expect(output).not.toContain("stand-in");
    expect(output.match(/^Cap\w+:\s+0+$/gm)).toHaveLength(5);
    expect(sandbox.allows(`/proc/${child.pid}/environ`, "read")).toBe(false);
    expect(sandbox.allows("/proc/self/environ", "read")).toBe(false);
  });

  test("reaches a local database, but not an agent's socket", async () => {
    const { w, open } = machine();
    const [database, agent, engine] = ["db.sock", "agent.sock", "engine.sock"].map((name) => join(w.base, name));
    const port = await listening(greeter());
    for (const path of [database, agent, engine]) await listening(greeter(), path);
    vi.stubEnv("SSH_AUTH_SOCK", agent);
    vi.stubEnv("DOCKER_HOST", `unix://${engine}`);
    const { sh } = await open();
    const answers = await Promise.all([port, database, agent, engine].map((where) => sh(dial(where))));
    expect(answers.map(({ output }) => output.trim())).toEqual(["hello", "hello", "refused", "refused"]);
  });

  test("cuts the network, but for the hosts opened to one program", async () => {
    const [api, other] = [await listening(greeter()), await listening(greeter())];
    const { sh } = await machine().open({ network: false });
    const openings = { hosts: [`localhost:${api}`] };
    const answers = await Promise.all([sh(dial(api), { openings }), sh(dial(other), { openings }), sh(dial(api))]);
    expect(answers.map(({ output }) => output.trim())).toEqual(["hello", "refused", "refused"]);
  });

  test("limits the network through a proxy", async () => {
    const web = () => createHttpServer((request, response) => response.end(`got ${request.url}`));
    const [listed, other] = [await listening(web()), await listening(web())];
    const { sh } = await machine().open({ network: [`127.0.0.1:${listed}`] });
    const script = `const { port } = new URL(process.env.HTTPS_PROXY);
      const ask = (method, path) => new Promise((done) => http.request({ host: "127.0.0.1", port, method, path })
        .on("response", async (answer) => done(answer.statusCode + " " + (await answer.toArray())))
        .on("connect", async (answer, socket) => {
          if (answer.statusCode !== 200) return done(answer.statusCode);
          socket.write("GET /b HTTP/1.0\\r\\n\\r\\n");
          done((await socket.toArray()).join("").split("\\n").pop());
        }).end());
      Promise.all([${listed}, ${other}].flatMap((to) => [ask("GET", "http://127.0.0.1:" + to + "/a"), ask("CONNECT", "127.0.0.1:" + to)]))
        .then((all) => console.log(JSON.stringify(all)));`;
    expect(JSON.parse((await sh(["node", "-e", script])).output)).toEqual([
      "200 got /a",
      "got /b",
      `403 pawl's sandbox does not allow 127.0.0.1:${other}. Add it to sandbox.network.\n`,
      403,
    ]);
  });

  test.for([
    ["SIGTERM", true],
    ["SIGINT", ["localhost:5432"]],
  ] as const)("leaves a program its grace period after %s", async ([stopSignal, network]) => {
    const { sh } = await machine().open({ network: network as Bounds["network"] });
    const stop = new AbortController();
    const line = "trap 'sleep 0.3; echo saved; exit 7' TERM INT; sleep 60 & echo ready; wait";
    const ended = await sh(line, { signal: stop.signal, onLine: () => stop.abort(), stopSignal, graceMs: 30_000 });
    expect(ended).toMatchObject({ code: 7, output: "ready\nsaved\n" });
  });

  test("passes on input and the exit status", async () => {
    const { sh } = await machine().open({ network: ["example.com"] });
    expect(await sh("cat; sleep 60 & exit 3", { input: "typed" })).toMatchObject({ code: 3, output: "typed" });
    expect((await sh(["no-such-program"])).code).toBe(127);
  });

  test("runs npm and git with no settings", async () => {
    const { open } = machine({
      "state/work space/package.json": '{"scripts":{"test":"node -p \\"require(\'dep\')\\""}}',
      "state/work space/dep/package.json": '{"name":"dep","version":"1.0.0"}',
      "state/work space/dep/index.js": "module.exports = 'from dep'",
    });
    const { sh } = await open();
    const ended = await sh("npm pack ./dep && npm install ./dep-1.0.0.tgz && npm test && git init -q && git add -A");
    expect(ended).toMatchObject({ code: 0, output: expect.stringContaining("from dep") });
  });
});

test.runIf(process.platform === "linux")("says how to get a sandbox that works", async () => {
  const w = world();
  enter(w);
  expect(await sandboxProblem()).toMatch(/Install the package "bubblewrap".*--no-sandbox/);
  w.write({ "../bin/bwrap": "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1" });
  expect(await sandboxProblem()).toMatch(/uid map: Permission denied.*AppArmor.*--no-sandbox/);
});

test.for([
  ["example.com", "EXAMPLE.com.:443", true],
  ["example.com", "a.example.com:443", false],
  ["*.example.com", "a.b.example.com:80", true],
  ["*.example.com", "badexample.com:80", false],
  ["example.com:443", "example.com:22", false],
  ["localhost:5432", "[::1]:5432", true],
] as const)("the host list %s, asked for %s", ([listed, asked, admitted]) => {
  expect(admits([parseHost(listed)], parseHost(asked))).toBe(admitted);
});

test.for(["https://example.com", "*", "", "a:99999"])("refuses the host %j", (text) => {
  expect(() => parseHost(text)).toThrow(/Write a host like/);
});

test("the Seatbelt profile quotes paths and puts the most specific last", () => {
  const rules = [
    { path: "/state", access: "hide" },
    { path: '/state/a "b"', access: "write" },
  ] as const;
  expect(seatbeltProfile(rules, true)).toMatch(
    /\(deny file-read\* \(subpath "\/state"\)\)[^]*\(allow file-write\* \(subpath "\/state\/a \\"b\\""\)\)/,
  );
});
