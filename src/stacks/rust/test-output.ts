// Stable Rust has no machine-readable test output, so this reads what cargo and its test harness print.
import { addDetail, hasRoom } from "../common/reading.ts";
import type { LineReader, Report, Result } from "../report.ts";

const TARGET = /^\s+(?:Running (unittests )?(.+\.rs) \(.*\/([^/]+)-[\da-f]+\)|Doc-tests (\S+))$/;
/** A test's own output may come between its name and its result, or before either. */
const TEST = /(?:^|(?<=[^\s\w]))test (\S+|.+? \(line \d+\))(?: - [a-z ]+)? \.\.\. (ok$|FAILED$|ignored)?/;
/** A test that runs a harness of its own, such as rspec, prints a shorter line of the same kind. */
const CLOSING = /^test result: .* \d+ measured; \d+ filtered out/;

/** The lines of a panic that say nothing of its cause. */
export const BACKTRACE = /^\s+(\d+: |at )|^stack backtrace:|RUST_BACKTRACE|^Test executable failed|^stderr:$/;

export function cargoReader(): LineReader<Report[]> {
  const reports: Report[] = [];
  let target: { file?: string; crate?: string } = {};
  let report: Report | undefined;
  let tests = new Map<string, Result>();
  let undecided: Result[] = [];
  let explained: Result | undefined;
  let listsFailures = false;

  const named = (name: string): Pick<Result, "file" | "names" | "line"> => {
    const [, file, item = "", line] = /^(.+?\.\w+) - (.*?) ?\(line (\d+)\)$/.exec(name) ?? [];
    if (file) return { file, names: [`doctest ${item}`.trim()], line: Number(line) };
    // Each crate of a workspace calls its library src/lib.rs.
    return { file: target.file, names: [target.crate ? `${target.crate}::${name}` : name] };
  };

  const readResults = (text: string, current: Report): void => {
    const [, name, outcome] = explained || !text.includes(" ... ") ? [] : (TEST.exec(text) ?? []);
    const [, heading] = /^---- (.+) stdout ----$/.exec(text) ?? [];
    if (name) {
      const result: Result = {
        ...named(name),
        status: outcome === "FAILED" ? "failed" : outcome === "ignored" ? "skipped" : "passed",
      };
      tests.set(name, result);
      (outcome ? current.results : undecided).push(result);
    } else if (heading || text === "failures:" || text === "successes:") {
      explained = tests.get(heading ?? "");
      listsFailures = text === "failures:";
    } else if (CLOSING.test(text) && !explained) {
      current.results.push(...undecided);
      current.finished = true;
      report = undefined;
    } else if (explained && hasRoom(explained)) {
      const [, source, line] = / panicked at (.+?):(\d+):\d+/.exec(text) ?? [];
      // A doctest's panic counts lines within the example, so the example's own place stands.
      const place = explained.line ? {} : { source, line: Number(line) };
      if (source && text.endsWith(":")) Object.assign(explained, place, { message: "" });
      else if (explained.message === "") explained.message = text;
      else if (!BACKTRACE.test(text)) addDetail(explained, text);
    } else if (listsFailures) Object.assign(tests.get(text.trim()) ?? {}, { status: "failed" });
  };

  return {
    line(text) {
      const [isTarget, isUnit, file, crate, documented] = TARGET.exec(text) ?? [];
      if (isTarget) {
        target = { file: file ?? `Doc-tests ${documented}`, crate: isUnit ? crate : undefined };
        report = undefined;
      } else if (!report && target.file && /^running \d+ tests?$/.test(text)) {
        reports.push((report = { tool: "cargo test", results: [], finished: false, at: target.file }));
        [tests, undecided, explained, listsFailures] = [new Map(), [], undefined, false];
      } else if (report) readResults(text, report);
    },
    end: () => reports,
  };
}
