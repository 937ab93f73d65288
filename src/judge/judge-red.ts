// The verdict on an attempt to write tests: they must fail while the code is as it was.
import { posix, relative } from "node:path";
import { executedFiles } from "../checks/programs.ts";
import { commitMessage, label } from "../core/message.ts";
import { findRepeat } from "../core/repeats.ts";
import type { Check } from "../core/settings.ts";
import { type Goal, LISTED } from "../core/events.ts";
import { byName } from "../core/evidence.ts";
import { oneLine, plural, some } from "../core/text.ts";
import { accountFor, isNumber, resultsOf } from "../core/verdict.ts";
import { asLeft, type Case, type Ruling, unmeasured, without } from "./case.ts";
import { measure, summarise, visible } from "../run/measure.ts";
import { survey } from "./survey.ts";
import { rolesIn } from "./tampering.ts";

/** The check that an agent's `CHECK:` line asks for. */
export function proposedCheck({ task }: Goal, run: string | undefined): Check[] {
  return run ? [{ name: task ? `task ${task.id}` : "goal", run, agentWritten: true }] : [];
}

const UNPARSABLE = /SyntaxError: (Unexpected|Invalid|missing|invalid|expected|unterminated)|Parse error|PARSE_ERROR/;

function onlyAdds(old: string, now: string): boolean {
  const lines = old.trimEnd().split("\n");
  return now.split("\n").reduce((at, line) => at + Number(line === lines[at]), 0) >= lines.length;
}

export async function judgeRed(trial: Case): Promise<Ruling> {
  const { run, workspace, attempt, returned } = trial;
  const { state, repo } = run;
  const { head, goal, settings } = state;
  const added = proposedCheck(goal, returned.proposedCheck);
  const line = returned.proposedCheck ?? "";
  await workspace.moveTo(returned);
  const scripts = new Set([
    ...executedFiles(line, workspace.cwd).map((path) => relative(workspace.root, path)),
    ...line
      .split(/\s+/)
      .filter((word, index) => index < 2 && /^[\w./-]+$/.test(word))
      .map((word) => posix.join(settings.folder, word)),
  ]);
  const roles = rolesIn(run);
  const changes = await repo.texts(await repo.changes(head.tree, returned.tree));
  // Freezing a file that an earlier task edited would make that edit the reference.
  const edited = new Set(
    (await repo.changes(state.frozen.tree, head.tree)).filter(({ before }) => before).map(({ path }) => path),
  );
  const isKept = ({ path, before, old = "", now }: (typeof changes)[number]): boolean => {
    const role = roles(path, !before);
    if (!before) return role === "test" || (role === "source" && scripts.has(path));
    return role === "test" && now !== undefined && onlyAdds(old, now) && !edited.has(path);
  };
  const why = "only new tests and the check's script are kept at this stage";
  const dropped = changes.filter((it) => !isKept(it)).map(({ path, before }) => ({ path, entry: before, why }));
  const files = changes.filter(isKept).map(({ path }) => path);
  const candidate = await without(trial, asLeft(trial), dropped);

  // Measured as if the branch had no evidence: these failures are wanted, so none needs a rerun.
  const checks = [...state.checks, ...added];
  for (const { name } of added) run.judged.delete(`${candidate.tree} ${name}`);
  const raw = await measure(run, workspace, candidate, {
    checks: visible(checks),
    expectFailures: true,
  });
  const branch = byName(run.evidence.of(head.measurement));
  const evidence = raw.map((it) => accountFor(branch.get(it.name), it, () => false));
  const altered = raw.flatMap((it) => {
    const [before, now] = [branch.get(it.name), resultsOf(it)];
    return before
      ? [...resultsOf(before)].filter(([id, result]) => (now.get(id) ?? result) !== result).map(([id]) => id)
      : [];
  });
  const red = raw.flatMap(({ name, failures }, index) => {
    const old = new Set(branch.get(name)?.failures.map(({ id }) => id));
    const counts =
      !state.static.has(name) &&
      !checks.some((it) => it.name === name && isNumber(it)) &&
      raw[index]?.status === "failed";
    return counts ? failures.filter(({ id }) => !old.has(id)).map((it) => ({ ...it, check: name })) : [];
  });
  const script = raw.find(({ name }) => name === added[0]?.name);
  const garbled = red.find(({ kind, message, detail = "" }) => kind === "load" && UNPARSABLE.test(message + detail));
  const objection =
    (script?.status === "passed" && `\`${line}\` passes without the change, so it proves nothing.`) ||
    (script?.status === "unrun" && `\`${line}\` cannot start.`) ||
    (altered.length > 0 && `It changes the result of existing tests: ${some(altered)}.`) ||
    (garbled && `${garbled.id} cannot be parsed, so no change would make it pass: ${garbled.message}`) ||
    (red.length === 0 &&
      "No new test fails without the change, so nothing would prove the goal. If the suite fails already and names no tests, run yours with a CHECK line.");

  const { shape } = await survey(run, await repo.changes(head.tree, candidate.tree));
  const measurement = summarise(run, evidence, false);
  const message = commitMessage(state, attempt, { files });
  const { commit, tree } =
    objection || files.length === 0 ? candidate : await repo.commit(candidate.tree, head.commit, message);
  const reason =
    objection ||
    `${plural(red.length, "new failure")} will prove the goal: ${some(red.map((it) => oneLine(label(it), 60)))}.`;
  return {
    ...unmeasured(trial, objection ? "refused" : "accepted", reason),
    commit,
    tree,
    measurement,
    shape,
    files,
    fileCount: files.length,
    undone: objection
      ? []
      : dropped.slice(0, LISTED).map(({ path }) => ({
          path,
          why,
        })),
    repeat: objection
      ? findRepeat(state, attempt, {
          measurement,
          tree,
          files,
          shape,
        })
      : undefined,
    needs:
      !objection && settings.approve.tests
        ? `it adds agent-written checks (${some([...files, ...added.map((it) => it.run)])}).`
        : undefined,
  };
}
