import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import type { Settings } from "../../src/core/settings.ts";
import { includedFiles } from "../../src/git/included.ts";
import { Repository } from "../../src/git/repository.ts";
import { folderToOpen, refusedPaths } from "../../src/system/sandbox/refusals.ts";
import { neighboursOf } from "../../src/workspace/beside.ts";
import { lackingFiles } from "../../src/workspace/ignored.ts";
import { beforeUsage } from "../../src/workspace/provision.ts";
import { world } from "../support/test-world.ts";

const LINE = "export const sum = (one, other) => one + other;";
const SETTING = "module.exports = { port: 3000, host: null };";

test("each ignored file is told by its kind", async () => {
  const files: [path: string, text: string, entry?: string, kind?: string][] = [
    ["pkg/_version.py", 'version = "1.0"', "pkg/_version.py", "file"],
    ["gen/api_pb2.py", "token = reader.next()", "gen/", "file"],
    ["data/rows.csv", "id,key,value\n1,token,abcdef", "data/", "file"],
    ["made/kept.json", "{}", "made/kept.json", "file"],
    [".env", "DB=dev", ".env", "secret"],
    ["local_settings.py", 'SECRET_KEY = "hunter22"', "local_settings.py", "secret"],
    ["database.yml", "password: hunter22", "database.yml", "secret"],
    ["local.json", '{"apiToken": "abc12345"}', "local.json", "secret"],
    ["db.txt", "postgres://me:hunter22@db.example.com/x", "db.txt", "secret"],
    ["certs/server.key", "x", "certs/", "secret"],
    ["dist/bundle.js", "", "dist/", "output"],
    ["lib/sum.js", "", "lib/", "output"],
    ["src/sum.js", "", "src/sum.js", "output"],
    ["all.js", `${LINE}\n`, "all.js", "output"],
    ["config.js", SETTING, "config.js", "file"],
    ["app", "\x7FELF", "app", "output"],
    ["target/old", ""],
    ["node_modules/a/index.js", ""],
    ["pkg/__pycache__/a.pyc", ""],
    [".mypy_cache/a", ""],
    [".idea/a.xml", ""],
    ["debug.log", ""],
    ["CLAUDE.local.md", ""],
  ];
  const rules = files.map(([path]) => `/${/^(pkg|src)\//.test(path) ? path : path.replace(/\/.*/, "/")}`);
  const w = world({ ".gitignore": rules.join("\n"), "src/sum.ts": LINE, "pkg/a.py": "", "config.example.js": SETTING });
  w.write(Object.fromEntries(files));
  const workspace = join(w.base, "workspace");
  for (const folder of ["made", "target"]) mkdirSync(join(workspace, folder), { recursive: true });
  const found = await lackingFiles(await Repository.open(w.repo), workspace, [
    "src/sum.ts",
    "pkg/a.py",
    "config.example.js",
  ]);
  expect(Object.fromEntries(found.map(({ name, kind }) => [name, kind]))).toEqual(
    Object.fromEntries(files.flatMap(([, , entry, kind]) => (entry ? [[entry, kind]] : []))),
  );
});

test(".worktreeinclude names only files that git ignores", async () => {
  const w = world({ ".gitignore": ".env\ndata/\nmedia/\nnode_modules/\nother", "tracked.json": "" });
  const list = "\uFEFF.env\r\n# a comment\r\n*.json\r\ndata/\r\nmedia/*\r\n!media/big\r\n";
  const paths = ".env app/.env new.json data/a/b media/small media/big node_modules/a/.env node_modules/b other".split(
    " ",
  );
  w.write({ ".worktreeinclude": list, ...Object.fromEntries(paths.map((path) => [path, ""])) });
  expect(await includedFiles(await Repository.open(w.repo))).toEqual([".env", "app/.env", "data/", "media/small"]);
});

test.each(["a \r#b\rc\\ \r", "a\t\n#b\nc\\ "])(".worktreeinclude is read as it was meant from %j", async (list) => {
  const w = world({}, { commit: false });
  w.write({ ".gitignore": "*", ".worktreeinclude": list, a: "", "#b": "", "c ": "" });
  expect(await includedFiles(await Repository.open(w.repo))).toEqual(["a", "c "]);
});

test(".worktreeinclude in UTF-16 is refused", async () => {
  const w = world({ ".worktreeinclude": "a\0\n\0" }, { commit: false });
  await expect(includedFiles(await Repository.open(w.repo))).rejects.toThrow("Save it as UTF-8");
});

test("what the project names beside it is found, in any language", async () => {
  const w = world({
    "package.json": '{ "dependencies": { "a": "file:../npm" }, "outDir": "../dist" }',
    "crates/one/Cargo.toml": 'b = { path = "../../../cargo/crates/b" }',
    "go.mod": "replace c => ../go\nreplace d => ../absent",
    "test/a.js": 'import "../src/a.js"; readFileSync("../opened/rows.csv"); "../held/check.sh"',
    "src/a.js": "",
    "README.md": "See ../prose.",
  });
  const beside = "npm/a cargo/crates/b/a go/a dist/a opened/rows.csv prose/a src/a.js deeper/a linked/a held/check.sh";
  w.write(Object.fromEntries(beside.split(" ").map((path) => [`../${path}`, ""])));
  w.write({ "../go/go.mod": "replace e => ../deeper" });
  symlinkSync("../linked", join(w.repo, "link"));
  w.commit();
  const settings = { folder: "", checks: [{ name: "h", run: "../held/check.sh", hidden: true }] } as Settings;
  expect(await neighboursOf(await Repository.open(w.repo), settings)).toEqual(
    ["cargo", "deeper", "go", "linked", "npm", "opened"].map((name) => `../${name}`),
  );
});

test.each([
  ["touch: cannot touch '/home/u/.cache/tool/v1/lock': Read-only file system", ["/home/u/.cache/tool"]],
  ["Error: EROFS: read-only file system, mkdir '/home/u/.tool/x'", ["/home/u/.tool"]],
  ["OSError: [Errno 30] Read-only file system: '/home/u/work/out/x.db'", ["/home/u/work/out"]],
  ["open /no-such/store/x: permission denied", ["/no-such/store"]],
  ["at /home/u/.tool/x.js:3", []],
])("the folder to open for %s", (output, folders) => {
  expect(refusedPaths(output).map((path) => folderToOpen(path, "/home/u"))).toEqual(folders);
});

test.each([
  [
    "npm error Missing: a@1 from lock file\nnpm error Usage:\nnpm error npm ci\n",
    "npm error Missing: a@1 from lock file\n",
  ],
  [
    "starting\nusage: tool [-h]\ntool: error: no such option\n",
    "starting\nusage: tool [-h]\ntool: error: no such option\n",
  ],
  ["Usage: tool FILE\n", "Usage: tool FILE\n"],
])("an error keeps its cause (%#)", (output, kept) => {
  expect(beforeUsage(output)).toBe(kept);
});
