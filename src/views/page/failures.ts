// Every failure, grouped by check and by cause.
import type { CheckFailure, Failure } from "../../core/evidence.ts";
import { byCause, nameOf } from "../../core/failures.ts";
import { groupBy } from "../../core/lists.ts";
import { oneLine, plural } from "../../core/text.ts";
import { EvidenceStore } from "../../store/evidence.ts";
import type { RunFolder } from "../../store/folder.ts";
import { hiddenOutput } from "../hidden.ts";
import type { Account } from "../morning.ts";
import { aside, h, type Part } from "./html.ts";

/** Past this many in a check, a failure has its name and its message, and not its output. */
const DETAILED = 300;

function item(check: string, failure: Failure, isDetailed: boolean): Part {
  const line = `${failure.kind === "check" ? check : nameOf(failure)}: ${oneLine(failure.message, 400)}`;
  return isDetailed && failure.detail
    ? h`<details><summary>${line}</summary><pre>${failure.detail}</pre></details>`
    : h`<p>${line}</p>`;
}

function groups(check: string, failures: readonly Failure[]): Part {
  const causes = byCause(failures);
  const share = Math.max(1, Math.floor(DETAILED / causes.length));
  return causes.map((group) => {
    const items = group.map((it, index) => item(check, it, index < share));
    const cut = group.length > share && aside(`Output is shown for the first ${share} of these.`);
    if (group.length === 1) return items;
    return h`<details class="cause"><summary><b>${plural(group.length, "failure")}</b> like: ${oneLine(group[0]?.message ?? "", 200)}</summary>${items}${cut}</details>`;
  });
}

export function failuresPart(failures: readonly CheckFailure[]): Part {
  const byCheck = groupBy(failures, ({ check }) => check);
  return [...byCheck].map(([check, its]) => groups(check, its));
}

export function stillFailing(folder: RunFolder, { state }: Account): Part {
  const store = new EvidenceStore(folder);
  const hidden = hiddenOutput(folder, state);
  const failing = state.branch.head.measurement?.checks.filter(({ failed }) => failed > 0) ?? [];
  const bodyOf = (name: string, evidence: string): Part => {
    const output = hidden.get(name);
    if (output !== undefined)
      return h`${aside("It is hidden, so no agent has seen this: the last 20 kB of its output.")}<pre>${output}</pre>`;
    return store.has(evidence)
      ? groups(name, store.get(evidence).failures)
      : aside("The evidence is on another machine.");
  };
  return failing.map(
    ({ name, failed, evidence }) =>
      h`<h3>${name} <span>${plural(failed, "failure")}</span></h3>${bodyOf(name, evidence)}`,
  );
}
