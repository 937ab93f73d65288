// Runs a check that is a number.
import { mkdtempSync, rm } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import type { CheckEvidence } from "../core/evidence.ts";
import type { Check } from "../core/settings.ts";
import { oneLine } from "../core/text.ts";
import { takeStart } from "../system/files.ts";
import { redact } from "../system/secrets.ts";
import { run } from "../system/spawn.ts";
import { watchCoverage, type Reading } from "./coverage/watch.ts";
import { evidenceOf, LONGEST_LINE, whyStopped, type Place } from "./outcome.ts";
import { keepingCounted, lastNumberIn, missedTarget } from "./read/number.ts";
import { wordingFor, type Wording } from "./wording.ts";

const COUNTED_BYTES = 64_000;
const LOOKED_NOWHERE = /^(.*: No such file or directory|fatal: .*)$/m;
const CANDIDATES_SHOWN = 6;
/** A failure's detail holds this much of the list of uncovered lines. */
const UNCOVERED = { characters: 1400, ofOneFile: 300 };

function describeUncovered({ counted }: Extract<Reading, { kind: "total" }>, wording: Wording): string {
  const uncovered = counted.filter(({ lines }) => lines !== "");
  if (uncovered.length === 0) return "";
  let text = "Lines that no test runs:";
  for (const [index, { file, lines }] of uncovered.entries()) {
    const row = wording.listing(`${file}: ${oneLine(lines, UNCOVERED.ofOneFile)}`);
    if (text.length + row.length > UNCOVERED.characters)
      return `${text}\nand more in ${uncovered.length - index} files`;
    text += `\n${row}`;
  }
  return text;
}

/** No change to the code can say which number was meant, so the check counts as one that cannot start. */
function refused(
  evidence: CheckEvidence,
  { candidates, advice }: Extract<Reading, { kind: "ambiguous" }>,
): CheckEvidence {
  const shown = candidates.slice(0, CANDIDATES_SHOWN).map(({ value, text }) => `${value} in "${oneLine(text, 100)}"`);
  const more = candidates.length > shown.length ? `, and ${candidates.length - shown.length} more` : "";
  const detail = redact(`It could be ${shown.join(", or ")}${more}. ${advice}`);
  const failures = evidence.failures.map((it) => ({ ...it, message: "its number is ambiguous", detail }));
  return { ...evidence, status: "unrun", failures, refusal: `prints an ambiguous number. ${detail}` };
}

async function measureIn(folder: string, check: Check, place: Place): Promise<CheckEvidence> {
  const last: { stdout?: number; stderr?: number } = {};
  const counted = join(folder, "counted");
  const coverage = check.atLeast !== undefined || check.higher ? watchCoverage(check, { ...place, folder }) : undefined;
  const exit = await run({
    ...place,
    env: coverage?.env ?? place.env,
    command: keepingCounted(coverage?.line ?? check.run, counted),
    onLine(line, stream) {
      const text = stripVTControlCharacters(line.slice(-LONGEST_LINE));
      last[stream] = lastNumberIn(text) ?? last[stream];
      coverage?.onLine(text, stream);
    },
  });
  const wording = wordingFor(place);
  const evidenceFor = (problem: string | undefined): CheckEvidence =>
    evidenceOf(check, place, exit, wording, [], problem);
  if (exit.stopped || exit.code === null || exit.code === 126 || exit.code === 127)
    return evidenceFor(whyStopped(exit, place) ?? missedTarget(check, undefined));

  const reading = coverage?.read(exit.code);
  if (reading?.kind === "void") return evidenceFor(reading.why);
  if (reading?.kind === "ambiguous") return refused(evidenceFor(reading.kind), reading);
  // A number among the complaints of a command that failed is a line number or an error code.
  const printed = last.stdout ?? (exit.code === 0 ? last.stderr : undefined);
  const value = reading?.kind === "total" ? reading.percent : printed;
  const evidence = evidenceFor(missedTarget(check, value));
  if (value === undefined) return evidence;

  const complaint = value === 0 && LOOKED_NOWHERE.exec(exit.output)?.[0];
  if (complaint) evidence.hollow = `printed 0 only after "${oneLine(redact(complaint), 160)}"`;
  if (reading?.kind === "total") evidence.counted = reading.counted;
  const lines = takeStart(counted, COUNTED_BYTES);
  const detail =
    reading?.kind === "total" ? describeUncovered(reading, wording) : lines && `It counted:\n${wording.listing(lines)}`;
  return { ...evidence, value, failures: evidence.failures.map((it) => (detail ? { ...it, detail } : it)) };
}

export function measure(check: Check, place: Place): Promise<CheckEvidence> {
  const folder = mkdtempSync(join(place.scratch, "number-"));
  return measureIn(folder, check, place).finally(() => rm(folder, { recursive: true, force: true }, () => undefined));
}
