// The run's first evidence. What passes in the checkout must pass here, or the user is told why before an agent is paid.
import { isSearch } from "../../checks/programs.ts";
import { adviceFor } from "../../core/difference-advice.ts";
import {
  couldCause,
  type Difference,
  type Finding,
  findCauses,
  isHarmless,
  isOfSandbox,
  isPlainlyWrong,
  isSpokenOf,
  isTroubled,
  troubleKey,
  troublesOf,
} from "../../core/differences.ts";
import { Broken } from "../../core/errors.ts";
import type { CheckEvidence, Evidence } from "../../core/evidence.ts";
import { SET_UP } from "../../core/regressions.ts";
import type { Brought, WhyBrought } from "../../core/state/brought.ts";
import { some } from "../../core/text.ts";
import { includedFiles } from "../../git/included.ts";
import { absentSubmodules } from "../../git/submodules.ts";
import type { Measured } from "../../judge/lab.ts";
import { readText } from "../../system/files.ts";
import { showsRefusal } from "../../system/sandbox/refusals.ts";
import { isSecretFile, neighboursOf } from "../../workspace/beside.ts";
import type { SetUp } from "../../workspace/workspace.ts";
import { notice, type Run } from "../run.ts";
import { differencesOf, ofVariables } from "./differences.ts";
import { apart, inTrialWorkspace, setUpEvidence, toBring, trialOfChecks, trialOfSetUp } from "./trial.ts";

/** One for the set-up, one for a build that it lets run, and one for the tests behind that. */
const MOST_ROUNDS = 3;

/** Returns whether any of it is new. */
function bring({ state, journal }: Run, why: WhyBrought, wanted: Partial<Brought>): boolean {
  const { brought } = state.branch;
  const files = wanted.files?.filter((it) => !brought.files.includes(it)) ?? [];
  const beside = wanted.beside?.filter((it) => !brought.beside.includes(it)) ?? [];
  if (files.length + beside.length > 0) journal.append({ type: "brought", why, files, beside });
  return files.length + beside.length > 0;
}

/** In place it is the checkout, which needs nothing. */
async function startAfresh(run: Run): Promise<void> {
  run.judged.clear();
  if (!run.state.settings.inPlace) await run.workspace(0).remove();
}

/** Sees to what the project asks for by itself. It goes before the first set-up. */
export async function bringWhatIsNamed(run: Run): Promise<void> {
  const { repo, state } = run;
  const [files, neighbours] = await Promise.all([includedFiles(repo), neighboursOf(repo, state.settings)]);
  const beside = neighbours.filter((name) => !isSecretFile(repo, name));
  const news = [bring(run, "included", { files }), bring(run, "named", { beside })];
  if (news.includes(true)) await startAfresh(run);
}

/** Whether nothing that the check printed points to the sandbox. */
function clearsSandbox({ state }: Run, check: CheckEvidence): boolean {
  const { sandbox } = state.settings;
  const output = check.log && readText(check.log);
  return sandbox !== false && sandbox.network === true && isPlainlyWrong(check) && !!output && !showsRefusal(output);
}

/** For failures that agents do not get the better of: code may hide a refusal so well that no trial was made. */
export function mentionSandbox(run: Run, evidence: Evidence): void {
  const names = evidence.filter((it) => clearsSandbox(run, it)).map(({ name }) => `"${name}"`);
  if (names.length > 0)
    notice(run, `If ${some(names)} passes in your checkout, \`pawl check\` finds out whether the sandbox is why.`);
}

async function mentionSubmodules(run: Run, evidence: Evidence): Promise<void> {
  if (evidence.every(({ failures }) => failures.length === 0)) return;
  const absent = await absentSubmodules(run.repo, run.state.branch.head.commit);
  const missed = absent.filter((name) => isSpokenOf({ kind: "file", name, clues: [name] }, evidence));
  if (missed.length > 0)
    notice(
      run,
      `The checks miss ${some(missed)}, which you have not checked out. Run \`git submodule update --init\`.`,
    );
}

async function compareChecks(run: Run, evidence: Evidence, isThorough: boolean): Promise<Finding> {
  const workspace = run.workspace(0);
  const troubled = evidence.filter(isTroubled);
  if (troubled.length === 0) return { kind: "none" };
  const searches = run.state.plan.checks.filter((it) => isSearch(it.run, workspace.cwd)).map(({ name }) => name);
  const cleared = isThorough ? [] : troubled.filter((it) => clearsSandbox(run, it));
  const isRuledOut = (difference: Difference, check: CheckEvidence): boolean =>
    isOfSandbox(difference) && cleared.includes(check) && !isSpokenOf(difference, [check]);
  const bears = (difference: Difference, on: Evidence): boolean =>
    on.some((it) => couldCause(difference, it, searches.includes(it.name)) && !isRuledOut(difference, it));
  const all = (await differencesOf(run, workspace, troubled, true)).filter((it) => bears(it, troubled));
  if (all.length === 0) return { kind: "none" };
  run.journal.append({ type: "began", step: "comparison" });
  const concerned = troubled.filter((check) => all.some((it) => bears(it, [check])));
  const finding = await findCauses(concerned, all, trialOfChecks(run, evidence, all));
  const others = troubled.filter((check) => !concerned.includes(check));
  return finding.kind === "caused" ? { ...finding, left: [...finding.left, ...troublesOf(others, [])] } : finding;
}

async function compareSetUp(run: Run, evidence: Evidence, setUp: SetUp): Promise<Finding> {
  const differences = await differencesOf(run, run.workspace(0), evidence, setUp === "confined");
  const all = differences.filter((it) => evidence.some((check) => couldCause(it, check)));
  if (all.length === 0) return { kind: "none" };
  run.journal.append({ type: "began", step: "comparison" });
  return findCauses(evidence, all, trialOfSetUp(run, setUp));
}

/** Brings what is harmless, and ends the run over anything else. */
async function actOn(run: Run, { causes, troubles }: Extract<Finding, { kind: "caused" }>): Promise<void> {
  const harmless = causes.filter(isHarmless);
  // A notice, so that the report has it too: the proof rests on something that no commit holds.
  if (bring(run, "needed", toBring(harmless))) {
    const names = some(
      harmless.map(({ name }) => name),
      8,
    );
    notice(run, `The checks need ${names}, which no commit holds. Each workspace gets yours, and so does the proof.`);
  }
  if (causes.every(isHarmless)) return;
  // So that a resume sets the workspace up under the new settings.
  await startAfresh(run);
  throw new Broken(adviceFor(causes, troubles, run.state.settings));
}

/** Whether the proof's set-up, in the sandbox and without secrets, may go otherwise than the first one did. */
async function isSetUpInDoubt(run: Run): Promise<boolean> {
  const { settings, branch } = run.state;
  const { setup, sandbox, detected } = settings;
  if (!setup) return false;
  const isUsual = detected.includes("setup") && branch.brought.beside.length === 0;
  if (sandbox && (!isUsual || sandbox.network !== true)) return true;
  return (await ofVariables(run, run.workspace(0), [])).length > 0;
}

/** A set-up that only the proof would find broken is found before the work that it is to prove. */
async function rehearseProof(run: Run, evidence: Evidence): Promise<void> {
  const { until, tasksFile, redFirst } = run.state.settings;
  const hasWork = until === "goal" || tasksFile || redFirst || evidence.some(({ status }) => status !== "passed");
  if (!hasWork || !(await isSetUpInDoubt(run))) return;
  if (await run.cleanCheckouts.prepare(run.state.branch.head)) return;
  const problem = await inTrialWorkspace(run, [], "confined", (_, it) => it);
  if (!problem) return;
  const finding = await compareSetUp(run, [setUpEvidence(apart(run), problem)], "confined");
  if (finding.kind === "caused") await actOn(run, finding);
  if (finding.kind !== "none") return startAfresh(run);
  const where = 'The proof runs it in the sandbox, with no secrets but those under "passEnv".';
  throw new Broken(`${problem.message} ${where}\n${problem.detail}`);
}

/** `measureStart` runs the checks in the first workspace. It is called again whenever that has been given more. */
export async function takeBaseline(
  run: Run,
  measureStart: () => Promise<Measured>,
  isThorough: boolean,
): Promise<Measured> {
  let result = await measureStart();
  let inTheCheckout = new Set<string>();
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const evidence = result.kind === "measured" ? result.evidence : [setUpEvidence(run, result)];
    const open = troublesOf(evidence, []).filter((it) => it.check === SET_UP || !inTheCheckout.has(troubleKey(it)));
    if (open.length === 0) break;
    const finding = await (result.kind === "measured"
      ? compareChecks(run, evidence, isThorough)
      : compareSetUp(run, evidence, "usual"));
    if (finding.kind === "none") break;
    if (finding.kind === "caused") await actOn(run, finding);
    await startAfresh(run);
    result = await measureStart();
    if (finding.kind === "unsteady") break;
    inTheCheckout = new Set(finding.left.map(troubleKey));
  }
  if (result.kind !== "measured") return result;
  await mentionSubmodules(run, result.evidence);
  await rehearseProof(run, result.evidence);
  return result;
}
