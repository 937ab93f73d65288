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

/** A package whose test program is still running. */
interface Running {
  /** Output so far, by test; "" is the package's own. A test leaves when it ends. */
  output: Map<string, string>;
  hasRunATest: boolean;
  /** Held until the package ends, since a test may run others with `testing.RunTests` and expect them to fail. */
  failures: [test: string, output: string][];
}

const running = new Map<string, Running>();
/** What the compiler said, by package. */
const builds = new Map<string, string>();
let building = "";

const namesOf = (pkg: string, test: string): string[] => [pkg, ...test.split("/")];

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
  write({ status: "failed", kind: test ? "test" : "load", names: namesOf(pkg, test), ...said, ...place });
}

function failTests(pkg: string, failures: Running["failures"]): void {
  for (const [test, output] of failures) fail(pkg, test, output);
}

function endPackage(pkg: string, { Action, FailedBuild = pkg }: GoEvent, state: Running): void {
  const { "": output = "", ...unended } = Object.fromEntries(state.output);
  const { hasRunATest, failures } = state;
  running.delete(pkg);
  // A TestMain may drop the exit status, but `testing` has then printed FAIL.
  const hasPassed = Action === "pass" && /^PASS$/m.test(output) && !/^FAIL$/m.test(output);
  if (hasPassed) for (const [test] of failures.splice(0)) write({ status: "passed", names: namesOf(pkg, test) });
  for (const [test, text] of Object.entries(unended)) {
    if (!wantsJson && !isVerbose) process.stdout.write(text);
    failures.push([test, `the test did not finish\n${text}${output}`]);
  }
  if (failures.length > 0) failTests(pkg, failures);
  else if (Action === "fail") fail(pkg, "", builds.get(FailedBuild) ?? output);
  else if (Action === "skip" || /^PASS$|^\s+\S+\s+coverage:/m.test(output)) {
    if (!hasRunATest) write({ status: "passed", names: [pkg], isPackage: true });
  } else if (!hasRunATest && hasTestMain(pkg)) write({ status: "skipped", names: [pkg], isPackage: true });
  else fail(pkg, "", "the test program exited before its tests had finished");
}

function read(event: GoEvent): void {
  const { Action, Package: pkg, Test: test = "", Output = "", ImportPath = "" } = event;
  if (!wantsJson && (isVerbose || (!test && Output !== "PASS\n"))) process[pkg ? "stdout" : "stderr"].write(Output);
  if (!pkg) return void builds.set(ImportPath, (builds.get(ImportPath) ?? "") + Output);
  const state: Running = running.get(pkg) ?? { output: new Map(), hasRunATest: false, failures: [] };
  running.set(pkg, state);
  const tests = state.output;
  if (Action === "run" || test === "" || tests.has(test)) tests.set(test, (tests.get(test) ?? "") + Output);
  if (Action === "run") state.hasRunATest = true;
  if (Action !== "pass" && Action !== "fail" && Action !== "skip") return;
  if (!test) return endPackage(pkg, event, state);
  const output = tests.get(test) ?? "";
  tests.delete(test);
  if (Action !== "fail") return write({ status: STATUS[Action], names: namesOf(pkg, test) });
  if (!wantsJson && !isVerbose) process.stdout.write(output.replaceAll(/^=== .*\n/gm, ""));
  state.failures.push([test, output]);
}

/** Before Go 1.24, the compiler's errors are no events. They come on stderr, under a heading that names the package. */
function readPlain(line: string): void {
  const [, unbuilt] = /^FAIL\t(\S+) \[(?:build|setup) failed\]/.exec(line) ?? [];
  process[line.startsWith("FAIL") ? "stdout" : "stderr"].write(`${line}\n`);
  if (unbuilt) return fail(unbuilt, "", builds.get(unbuilt) ?? "");
  const [, built, tested] = /^# ([^\s[]+)(?: \[(\S+)\.test\])?/.exec(line) ?? [];
  building = tested ?? built ?? building;
  builds.set(building, `${builds.get(building) ?? ""}${line}\n`);
}

function readLine(line: string): void {
  if (!/^\{"(Time|ImportPath|Action)":.*\}$/s.test(line)) return readPlain(line);
  if (wantsJson) process.stdout.write(`${line}\n`);
  read(JSON.parse(line) as GoEvent);
}

function close(): void {
  for (const [pkg, { failures }] of running) failTests(pkg, failures);
  write({ finished: running.size === 0 });
}

begin("go test");
// When a check is ended, go is too. The input then closes, and the failures that are held get written.
process.on("SIGTERM", () => {});
createInterface(process.stdin).on("line", readLine).on("close", close);
