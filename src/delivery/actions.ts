// What a run tells GitHub Actions. The runner reads commands from stderr too, which leaves stdout to `--json`.
import { appendFileSync } from "node:fs";
import { posix } from "node:path";
import type { Ending, Event } from "../core/events.ts";
import { describeFailures } from "../core/failures.ts";
import { resultOf } from "../core/result.ts";
import { clip, oneLine, printable, some } from "../core/text.ts";
import type { Run } from "../run/run.ts";
import { redact } from "../system/secrets.ts";
import { markdownReport } from "../views/markdown.ts";
import { noCommands } from "../views/screen.ts";
import type { FailedStart } from "./failed-start.ts";
import type { Delivered } from "./push.ts";

const COMMAND_FILES = ["GITHUB_ENV", "GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STEP_SUMMARY", "GITHUB_STATE"];
/** GitHub shows ten errors of a step, and drops a summary of more than 1 MiB. */
const MOST_ANNOTATIONS = 9;
const LONGEST_SUMMARY = 1_000_000;

const inert = (text: string): string => noCommands(redact(printable(text)));

function command(name: string, message: string, properties: Record<string, string | number | undefined> = {}): string {
  const list = Object.entries(properties)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `${key}=${inert(String(value)).replaceAll(/[%\n:,]/g, encodeURIComponent)}`);
  return `::${`${name} ${list.join(",")}`.trim()}::${inert(message).replaceAll(/[%\n]/g, encodeURIComponent)}\n`;
}

/** The logs go with the runner, so each measurement's failures are kept in a folded group. */
function group({ evidence }: Run, event: Event): string {
  if ((event.type !== "measured" && event.type !== "judged") || !event.measurement) return "";
  const [title, changed] =
    event.type === "judged"
      ? [`Checks of attempt ${event.n}`, `Changed: ${some(event.files, 20) || "nothing"}\n`]
      : [`Checks of ${event.commit.slice(0, 8)}`, ""];
  const text = inert(changed + describeFailures(evidence.of(event.measurement, true))).replaceAll(/^/gm, "| ");
  return `${command("group", title)}${text}\n${command("endgroup", "")}`;
}

function annotations({ state, evidence }: Run, { outcome, reason }: Ending): string[] {
  if (outcome === "done" || outcome === "already-green") return [];
  const failures = evidence
    .of(state.branch.head.measurement, true)
    .flatMap(({ name, failures }) => failures.slice(0, MOST_ANNOTATIONS).map((it) => ({ ...it, check: name })));
  const located = failures.slice(0, MOST_ANNOTATIONS).map(({ check, kind, id, message, file, line }) =>
    command("error", kind === "test" || kind === "load" ? `${id}: ${message}` : message, {
      title: oneLine(check, 100),
      file: file && posix.join(state.settings.folder, file),
      line,
    }),
  );
  return [command("error", reason, { title: `pawl ended as ${outcome}` }), ...located];
}

/** For a run that could not begin. */
export function reportFailedStart({ outcome, reason }: Pick<FailedStart, "outcome" | "reason">): void {
  const { GITHUB_OUTPUT, GITHUB_STEP_SUMMARY } = process.env;
  process.stderr.write(command("error", reason, { title: "pawl could not start" }));
  if (GITHUB_OUTPUT)
    appendFileSync(GITHUB_OUTPUT, `outcome=${outcome}\nbranch=\ncommit=\ncost=\npushed=\npull-request=\n`);
  if (GITHUB_STEP_SUMMARY)
    appendFileSync(GITHUB_STEP_SUMMARY, `## pawl could not start\n\n${inert(reason).replaceAll(/^/gm, "    ")}\n`);
}

/** Until it has ended, nothing that pawl starts is told where the runner's command files are. Returns the way to end. */
export function reportToActions(run: Run): (ending: Ending, delivered?: Delivered) => Promise<void> {
  const { repo, folder, state, journal } = run;
  const files = Object.fromEntries(Object.entries(process.env).filter(([name]) => COMMAND_FILES.includes(name)));
  for (const name of COMMAND_FILES) delete process.env[name];
  const stop = journal.subscribe((event) => process.stderr.write(group(run, event)));
  return async (ending, delivered) => {
    stop();
    Object.assign(process.env, files);
    process.stderr.write(annotations(run, ending).join(""));
    const result = resultOf(state, ending);
    const outputs = {
      outcome: result.outcome,
      branch: result.branch,
      commit: result.commit,
      cost: result.costUsd,
      pushed: delivered?.pushed,
      "pull-request": delivered?.url,
    };
    const lines = Object.entries(outputs).map(([name, value]) => `${name}=${oneLine(String(value ?? ""), 500)}\n`);
    if (files.GITHUB_OUTPUT) appendFileSync(files.GITHUB_OUTPUT, lines.join(""));
    if (files.GITHUB_STEP_SUMMARY)
      appendFileSync(
        files.GITHUB_STEP_SUMMARY,
        `${clip(await markdownReport(repo, folder, state), LONGEST_SUMMARY)}\n`,
      );
  };
}
