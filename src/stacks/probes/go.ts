// A filter after `go test -json`: it reports each test, and prints what the user's own flags would have printed.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { begin, write } from "./channel.ts";

interface GoEvent {
  Action: string;
  Package?: string;
  Test?: string;
  Output?: string;
  ImportPath?: string;
  FailedBuild?: string;
}

const STATUS = { pass: "passed", fail: "failed", skip: "skipped" } as const;
const FRAMING = /^\s*(=== [A-Z]+|--- [A-Z]+:) /;
const flag = (name: string): boolean => process.argv.some((arg) => new RegExp(`^--?${name}(=true)?$`).test(arg));
const [wantsJson, isVerbose] = [flag("json"), flag("v")];

/** Output so far, by package and then by test; "" is the package's own. A test leaves when it ends. */
const open = new Map<string, Map<string, string>>();
const seen = new Map<string, Set<string>>();
const builds = new Map<string, string>();

function folderOf(pkg: string, root = process.cwd()): string | undefined {
  if (!existsSync(join(root, "go.mod"))) return root === dirname(root) ? undefined : folderOf(pkg, dirname(root));
  const [, module] = /^module\s+"?([^\s"]+)/m.exec(readFileSync(join(root, "go.mod"), "utf8")) ?? [];
  return module && `${pkg}/`.startsWith(`${module}/`) ? join(root, pkg.slice(module.length)) : undefined;
}

function hasTestMain(pkg: string): boolean {
  const folder = folderOf(pkg);
  if (!folder) return true;
  return readdirSync(folder).some(
    (name) => name.endsWith("_test.go") && /^func TestMain\(/m.test(readFileSync(join(folder, name), "utf8")),
  );
}

function fail(pkg: string, test: string, output: string): void {
  const detail = output
    .split("\n")
    .filter((line) => !FRAMING.test(line) && !/^(# |FAIL\b)/.test(line))
    .join("\n");
  const [, name, line] = /([\w.-]+\.go):(\d+):/.exec(detail) ?? [];
  const folder = name && folderOf(pkg);
  const place =
    folder && name && existsSync(join(folder, name)) ? { source: join(folder, name), line: Number(line) } : {};
  // A lone line need not repeat its place.
  const [, message] = ("source" in place && /^\S+\.go:[\d:]+ (.{1,250})$/.exec(detail.trim())) || [];
  const said = message ? { message, detail: message } : { detail };
  write({ status: "failed", kind: test ? "test" : "load", names: [pkg, ...test.split("/")], ...said, ...place });
  seen.get(pkg)?.add("fail");
}

function endPackage(pkg: string, { Action, FailedBuild = "" }: GoEvent): void {
  const { "": output = "", ...unended } = Object.fromEntries(open.get(pkg) ?? []);
  const actions = seen.get(pkg) ?? new Set();
  for (const [test, text] of Object.entries(unended)) {
    if (!wantsJson && !isVerbose) process.stdout.write(text);
    fail(pkg, test, `the test did not finish\n${text}${output}`);
  }
  open.delete(pkg);
  if (actions.has("fail")) return;
  if (Action === "fail") fail(pkg, "", builds.get(FailedBuild) ?? output);
  else if (Action === "skip" || /^PASS$|^\s+\S+\s+coverage:/m.test(output)) {
    if (!actions.has("run")) write({ status: "passed", names: [pkg], isPackage: true });
  } else if (!actions.has("run") && hasTestMain(pkg)) write({ status: "skipped", names: [pkg], isPackage: true });
  else fail(pkg, "", "the test program exited before its tests had finished");
}

function read(event: GoEvent): void {
  const { Action, Package: pkg, Test: test = "", Output = "", ImportPath = "" } = event;
  if (!wantsJson && (isVerbose || (!test && Output !== "PASS\n"))) process[pkg ? "stdout" : "stderr"].write(Output);
  if (!pkg) return void builds.set(ImportPath, (builds.get(ImportPath) ?? "") + Output);
  if (!open.has(pkg)) seen.set(pkg, new Set());
  const tests = open.get(pkg) ?? new Map<string, string>();
  open.set(pkg, tests);
  if (Action === "run" || test === "" || tests.has(test)) tests.set(test, (tests.get(test) ?? "") + Output);
  if (Action === "run") seen.get(pkg)?.add(Action);
  if (Action !== "pass" && Action !== "fail" && Action !== "skip") return;
  if (!test) return endPackage(pkg, event);
  const output = tests.get(test) ?? "";
  tests.delete(test);
  if (Action !== "fail") return write({ status: STATUS[Action], names: [pkg, ...test.split("/")] });
  if (!wantsJson && !isVerbose) process.stdout.write(output.replaceAll(/^=== .*\n/gm, ""));
  fail(pkg, test, output);
}

begin("go test");
createInterface(process.stdin)
  .on("line", (line) => {
    const isEvent = /^\{"(Time|ImportPath|Action)":.*\}$/s.test(line);
    if (wantsJson || !isEvent) process.stdout.write(`${line}\n`);
    if (isEvent) read(JSON.parse(line) as GoEvent);
    const [, unbuilt] = /^FAIL\t(\S+) \[(?:build|setup) failed\]/.exec(line) ?? [];
    if (unbuilt) fail(unbuilt, "", ""); // Before Go 1.24, this is not an event.
  })
  .on("close", () => write({ finished: open.size === 0 }));
