// The tests that ever failed, by attempt.
import type { Measurement } from "../../core/measurement.ts";
import { type CheckEvidence, failureKey } from "../../core/evidence.ts";
import { label } from "../../core/message.ts";
import type { State } from "../../core/state.ts";
import { keyOf } from "../../core/test-id.ts";
import { oneLine, plural } from "../../core/text.ts";
import { EvidenceStore } from "../../store/evidence.ts";
import type { RunFolder } from "../../store/folder.ts";
import { TONES } from "../account.ts";
import { spaced } from "../totals.ts";
import { aside, h, type Part } from "./html.ts";
import { key } from "./plots.ts";

const MOST = { rows: 30, columns: 250, results: 1_000_000 };

type Cell = "passed" | "failed" | "skipped" | "absent";

interface Row {
  check: string;
  id: string;
  name: string;
  isTest: boolean;
}

export function grid(folder: RunFolder, { attempts, branch: { baseline } }: State): Part {
  const store = new EvidenceStore(folder);
  const all = [
    { name: "start", tone: "dim", measurement: baseline },
    ...attempts.map(({ n, judged }) => ({ name: String(n), tone: judged && TONES[judged.verdict], ...judged })),
  ].flatMap(({ name, tone, measurement }) => (measurement ? [{ name, tone, checks: measurement.checks }] : []));
  const here = all.filter(({ checks }) => checks.every(({ evidence }) => store.has(evidence)));
  const size = ({ checks }: Pick<Measurement, "checks">): number =>
    checks.reduce((sum, { passed, failed, skipped }) => sum + passed + failed + skipped, 0);
  const affordable = Math.floor(MOST.results / Math.max(1, ...here.map(size)));
  const columns = spaced(here, Math.max(2, Math.min(MOST.columns, affordable)));
  const ids = new Set(columns.flatMap(({ checks }) => checks.map(({ evidence }) => evidence)));
  const evidence = new Map([...ids].map((id) => [id, store.get(id)]));

  // What failed last comes first, as it is nearest to what is still wrong.
  const failed = new Map<string, Row>();
  for (const { name: check, failures } of [...evidence.values()].reverse()) {
    for (const failure of failures) {
      const { id, kind } = failure;
      const name = kind === "finding" ? id : label({ ...failure, check });
      if (!failed.has(`${check}\0${id}`)) failed.set(`${check}\0${id}`, { check, id, name, isTest: kind === "test" });
    }
  }
  const broke = new Set(attempts.flatMap(({ judged }) => judged?.broke.map(failureKey) ?? []));
  const having = (hasBroken: boolean): Row[] =>
    [...failed].flatMap(([it, row]) => (broke.has(it) === hasBroken ? row : []));
  const first = having(true).slice(0, MOST.rows * 4);
  const rows = [...first, ...spaced(having(false), MOST.rows)];
  if (rows.length === 0 || attempts.length === 0) return undefined;
  const wanted = new Set(rows.map(({ id }) => id));
  const cellsIn = ({ passed, skipped, failures }: CheckEvidence): Map<string, Cell> => {
    const as = (cell: Cell, tests: string[]): [string, Cell][] =>
      tests.filter((id) => wanted.has(id)).map((id) => [id, cell]);
    const failing = failures.map(({ id }) => id);
    return new Map([
      ...as("passed", passed.map(keyOf)),
      ...as("skipped", skipped.map(keyOf)),
      ...as("failed", failing),
    ]);
  };
  const cells = new Map([...evidence].map(([id, it]) => [id, cellsIn(it)]));

  const body = rows.map(({ check, id, name, isTest }) => {
    const runs: { cell: Cell; from: string; to: string; length: number }[] = [];
    for (const column of columns) {
      const summary = column.checks.find((it) => it.name === check);
      const gone = summary && summary.status !== "unrun" && !isTest ? "passed" : "absent";
      const cell = cells.get(summary?.evidence ?? "")?.get(id) ?? gone;
      const run = runs.at(-1);
      if (run?.cell === cell) Object.assign(run, { to: column.name, length: run.length + 1 });
      else runs.push({ cell, from: column.name, to: column.name, length: 1 });
    }
    const said = runs.map(({ cell, from, to }) => `${cell} at ${from === to ? from : `${from} to ${to}`}`);
    const strip = runs.map(
      ({ cell, length }, at) => h`<i class="${cell}" style="flex:${length}" title="${said[at]}"></i>`,
    );
    const isAmbiguous = rows.some((other) => other.id !== id && oneLine(other.name, 200) === oneLine(name, 200));
    const isInTwoChecks = rows.some((other) => other.id === id && other.check !== check);
    const shown = isInTwoChecks ? `${check}: ${id}` : isAmbiguous ? id : oneLine(name, 200);
    return h`<tr><th scope="row">${shown}</th><td><div role="img" aria-label="${said.join(", ")}">${strip}</div></td></tr>`;
  });
  const every = Math.ceil(columns.length / 120) * (columns.length > 16 ? 10 : 1);
  const head = columns.map(({ name, tone }, at) => h`<b class="${tone}">${at % every === 0 && name}</b>`);
  const notes = [
    "Tests that never failed are left out.",
    rows.length < failed.size &&
      ` These are ${rows.length} of the ${plural(failed.size, "failure")} seen: first those that an attempt broke, then others evenly spaced.`,
    columns.length < here.length && ` The columns are ${columns.length} of ${here.length}, evenly spaced.`,
    here.length < all.length && ` The evidence of ${plural(all.length - here.length, "column")} is on another machine.`,
  ];
  const keys = ["passed", "failed", "skipped", "absent"].map((cell) => key(cell, cell));
  return h`<h3>Tests by attempt <span>${keys}</span></h3>
<table class="grid ${columns.length > 60 && "dense"}" style="--columns:${columns.length}"><tr><td></td><td><div>${head}</div></td></tr>${body}</table>${aside(notes)}`;
}
