// Findings of the compilers and linters that print one to a line, or as a heading with its place below.
import type { Result } from "../result.ts";
import type { LineReader } from "./cargo.ts";

export interface Finding extends Result {
  tool: string;
  isWarning: boolean;
  /** The folder of the package whose script npm said had failed, after this was printed. */
  folder?: string;
}

interface Format {
  tool: string;
  pattern: RegExp;
  /** Matches the rule and message of a finding that hides others. */
  blocking?: RegExp;
}

const TSC_BLOCKING = /^TS(1\d{3}|1[78]\d{3}|5\d{3}|230[57]|2614|2688|2724|2792|6053|7016) /;
const OXLINT_BLOCKING = /^ /;
const RUFF_BLOCKING = /^(invalid-syntax|SyntaxError|E999|E902) /;

const ONE_LINE: Format[] = [
  {
    tool: "tsc",
    pattern: /^(?:(?<file>.+?)(?:\(|:)(?<line>\d+)(?:,\d+\):|:\d+ -) )?error (?<rule>TS\d+): (?<message>.*)/,
    blocking: TSC_BLOCKING,
  },
  {
    tool: "oxlint",
    pattern: /^(?<file>.+?):(?<line>\d+):\d+: (?<message>.*) \[(?<level>Error|Warning)\/?(?<rule>[^\]]*)\]$/,
    blocking: OXLINT_BLOCKING,
  },
  {
    tool: "mypy",
    pattern: /^(?<file>.+?\.pyi?)(?::(?<line>\d+))?(?::\d+)*: error: (?<message>.*?)(?: {2}\[(?<rule>[\w-]+)\])?$/,
    blocking: /^(syntax|import[\w-]*|) /,
  },
  {
    tool: "ruff",
    pattern:
      /^(?<file>.+?\.(?:pyi?|ipynb|toml))(?::cell \d+)?:(?<line>\d+):\d+: (?<rule>[A-Z]+\d+|(?!note|help|warning)[\w-]+(?=:)):? (?:\[\*\] )?(?<message>.*)/,
    blocking: RUFF_BLOCKING,
  },
  {
    tool: "go",
    pattern: /^(?:vet: )?(?<file>\S+\.go):(?<line>\d+):\d+: (?<message>.*)/,
    blocking: /undefined|syntax error|expected|cannot use|not used|import/,
  },
];

const PLACE = /^\s*(?:--> |[╭,][─-]\[)(?<file>.+?):(?<line>\d+):\d+\]?$/;
/** Tried on the line above a place. */
const HEADING: Format[] = [
  {
    tool: "cargo",
    pattern: /^(?<level>error|warning)(?:\[(?<rule>E\d+)\])?: (?<message>.*)/,
    blocking: /^E\d|expected|unclosed|mismatched|cannot find|unknown|unterminated/,
  },
  {
    tool: "oxlint",
    pattern: /^ {2}(?<level>[×x⚠!]) (?:(?<rule>[\w-]+\([\w/-]+\)): )?(?<message>.*)/,
    blocking: OXLINT_BLOCKING,
  },
  {
    tool: "ruff",
    pattern: /^(?<rule>[A-Z]+\d+|(?!note|help|warning)[\w-]+(?=:)):? (?:\[\*\] )?(?<message>.*)/,
    blocking: RUFF_BLOCKING,
  },
];

const MOST_FINDINGS = 200_000;

/** Each `file` is as printed: it may be relative to another folder, or follow a task runner's label. */
export function findingsReader(): LineReader<Finding[]> {
  const findings: Finding[] = [];
  let previous = "";
  let placed = 0;
  let open: Finding | undefined;

  const match = (formats: Format[], text: string, place?: Record<string, string>): Finding | undefined => {
    for (const { tool, pattern, blocking } of formats) {
      const groups = pattern.exec(text)?.groups;
      if (!groups) continue;
      const {
        file,
        line,
        rule = "",
        message = "",
        level = "",
      } = { ...groups, ...place } as Partial<Record<string, string>>;
      const isWarning = /^(warning|⚠|!)$/i.test(level);
      const isBlocking = !isWarning && blocking?.test(`${rule} ${message}`);
      return {
        status: "failed",
        kind: "finding",
        tool,
        isWarning,
        file,
        names: [rule],
        message,
        line: line ? Number(line) : undefined,
        blocking: isBlocking,
      };
    }
    return undefined;
  };

  return {
    line(text) {
      const [, folder] = /^npm (?:error|ERR!) +(?:at )?location:? (\/.*)/.exec(text) ?? [];
      for (; folder && placed < findings.length; placed++) Object.assign(findings[placed] ?? {}, { folder });
      const place = text.includes(":") ? PLACE.exec(text)?.groups : undefined;
      const found = place ? match(HEADING, previous, place) : text.includes(": ") ? match(ONE_LINE, text) : undefined;
      if (found && findings.length < MOST_FINDINGS) findings.push((open = found));
      else if (open && /^(\s+\S|\d+ +[|│]|\S+: note: |help: )/.test(text) && (open.detail?.length ?? 0) < 1000)
        open.detail = `${open.detail ?? ""}${text}\n`;
      else open = undefined;
      previous = text;
    },
    end: () => findings,
  };
}
