// A runner, a linter and a few more tools, each small enough to run in this process.
import { posix } from "node:path";
import type { CheckEvidence, Failure } from "../../../src/core/evidence.ts";
import { isNumber, shortfall } from "../../../src/core/regressions.ts";
import type { Check } from "../../../src/core/settings.ts";
import { keyOf, type TestId } from "../../../src/core/test-id.ts";

type Checkout = ReadonlyMap<string, string>;
type Results = Pick<CheckEvidence, "passed" | "skipped" | "failures" | "value" | "counted">;

const nothing = (): Results => ({ passed: [], skipped: [], failures: [] });

const manifestOf = (files: Checkout) => JSON.parse(files.get("package.json") ?? "{}");

const assert = {
  equal(actual: unknown, expected: unknown) {
    if (actual !== expected) throw new Error(`${String(actual)} is not ${String(expected)}`);
  },
  ok(value: unknown) {
    if (!value) throw new Error(`${String(value)} is not truthy`);
  },
};

/** Loads a CommonJS file. A dependency exports its name, and TypeScript loads only with `--ts`. */
function load(files: Checkout, path: string, flags: string[], test: unknown, loaded: Set<string>): unknown {
  loaded.add(path);
  if (path.endsWith(".ts") && !flags.includes("--ts")) throw new Error(`Unknown extension: ${path}`);
  const require = (name: string) => {
    if (name in (manifestOf(files).dependencies ?? {})) return name;
    const target = posix.join(posix.dirname(path), name);
    const found = [target, `${target}.js`, `${target}.ts`].find((it) => files.has(it));
    if (!found) throw new Error(`Cannot find ${name}`);
    return found.endsWith(".txt") ? files.get(found) : load(files, found, flags, test, loaded);
  };
  const exports = {};
  // oxlint-disable-next-line no-implied-eval -- the texts are the tables' own
  new Function("exports", "require", "test", "assert", files.get(path) ?? "")(exports, require, test, assert);
  return exports;
}

/** `run PART [FLAGS]` runs the files whose paths hold that part. */
function runTests(files: Checkout, [part, ...flags]: string[], loaded = new Set<string>()): Results {
  const results = nothing();
  const fail = (kind: "test" | "load", test: TestId, error: unknown) =>
    results.failures.push({ id: keyOf(test), kind, test, file: test.file, message: (error as Error).message });
  for (const file of [...files.keys()].filter((path) => path.includes(part))) {
    const test = (title: string, body: () => void) => {
      try {
        body();
        results.passed.push({ file, path: [title] });
      } catch (error) {
        fail("test", { file, path: [title] }, error);
      }
    };
    test.skip = (title: string) => results.skipped.push({ file, path: [title] });
    try {
      load(files, file, flags, test, loaded);
    } catch (error) {
      fail("load", { file, path: [] }, error);
    }
  }
  return results;
}

/** `forbid WORD FOLDER` objects to each line there that holds the word, unless it is suppressed or cast. */
function forbid(files: Checkout, [word, folder]: string[]): Results {
  const failures = [...files]
    .filter(([file]) => file.startsWith(folder))
    .flatMap(([file, text]) =>
      text.split("\n").flatMap((line, index): Failure[] => {
        if (!line.includes(word) || /eslint-disable-line|as any/.test(line)) return [];
        const message = `no-${word}: ${line}`;
        return [{ id: `${file} ${message}`, kind: "finding", rule: `no-${word}`, message, file, line: index + 1 }];
      }),
    );
  return { ...nothing(), failures };
}

/** `count WORD FOLDER` is the number of such lines. */
const count = (files: Checkout, words: string[]): Results => ({
  ...nothing(),
  value: forbid(files, words).failures.length,
});

/**
 * `cover PART [--skip-full] [--short]` gives the share of indented lines that lie in an export which a test calls. It
 * counts the files that the tests load, but for those with `test` in their path. `--short` leaves `src/` off their names.
 */
function cover(files: Checkout, words: string[]): Results {
  const loaded = new Set<string>();
  if (runTests(files, words, loaded).failures.length > 0) return nothing();
  const tests = [...files].flatMap(([path, text]) => (path.includes(words[0]) ? text : [])).join("");
  const rows = [...loaded]
    .filter((path) => !path.includes("test"))
    .map((path) => {
      let isCalled = false;
      const bodies = files
        .get(path)!
        .split("\n")
        .flatMap((line, index) => {
          if (line.startsWith(" ")) return { number: index + 1, isCalled };
          isCalled = tests.includes(`.${/^exports\.(\w+)/.exec(line)?.[1]}(`);
          return [];
        });
      const missed = bodies.filter((it) => !it.isCalled).map(({ number }) => number);
      return { file: words.includes("--short") ? path.replace("src/", "") : path, all: bodies.length, missed };
    });
  const all = rows.reduce((sum, it) => sum + it.all, 0);
  const missed = rows.flatMap((it) => it.missed).length;
  const counted = rows
    .filter((it) => it.missed.length > 0 || !words.includes("--skip-full"))
    .map((it) => ({ file: it.file, lines: it.missed.join(", ") }));
  return { ...nothing(), value: 100 - (100 * missed) / (all || 1), counted };
}

/** `crate` passes each test in the Rust modules that src/lib.rs leads to, and names them as cargo does. */
function crate(files: Checkout): Results {
  const testsIn = (file: string): TestId[] => {
    const text = files.get(file) ?? "";
    const found = (pattern: RegExp) => Array.from(text.matchAll(pattern), ([, name]) => name);
    return [
      ...found(/#\[test\]\s*fn (\w+)/g).map((name) => ({ file: "src/lib.rs", path: [`shop::tests::${name}`] })),
      ...found(/^mod (\w+);/gm).flatMap((name) => testsIn(`src/${name}.rs`)),
    ];
  };
  return { ...nothing(), passed: testsIn("src/lib.rs") };
}

const TOOLS: Record<string, (files: Checkout, words: string[]) => Results> = {
  run: runTests,
  forbid,
  count,
  cover,
  crate,
};

/** A check runs the script of its name in package.json. One that names none of these tools passes. */
export function runCheck(files: Checkout, check: Check): CheckEvidence {
  const { name } = check;
  const [program, ...words] = manifestOf(files).scripts[name].split(" ");
  let results = TOOLS[program]?.(files, words) ?? nothing();
  const asAWhole: Failure = { id: `(${name})`, kind: "check", message: "It fails." };
  if (isNumber(check) && shortfall(check, results.value) > 0) results.failures = [asAWhole];
  const failed = results.failures.length > 0;
  // The judge learns of a hidden check only whether it passed.
  if (check.hidden) results = { ...nothing(), failures: failed ? [asAWhole] : [] };
  return { name, status: failed ? "failed" : "passed", exitCode: Number(failed), ms: 0, ...results };
}
