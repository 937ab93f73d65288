// The tests that ever failed, by attempt.
import { type CheckEvidence, failureKey } from "../../core/evidence.ts";
import type { Measurement } from "../../core/measurement.ts";
import { label } from "../../core/message.ts";
import type { State } from "../../core/state.ts";
import { keyOf } from "../../core/test-id.ts";
import { oneLine, plural } from "../../core/text.ts";
import { EvidenceStore } from "../../store/evidence.ts";
import type { RunFolder } from "../../store/folder.ts";
import { type Tone, TONES } from "../account.ts";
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

interface Column extends Pick<Measurement, "checks"> {
  name: string;
  tone?: Tone;
}

/** By the id of their evidence. */
type Results<T> = Map<string, T>;

/** The start, and each attempt that was measured. */
function columnsOf({ attempts, branch: { baseline } }: State): Column[] {
  const start: Column[] = baseline ? [{ name: "start", tone: "dim", checks: baseline.checks }] : [];
  const later = attempts.flatMap(({ n, judged }) =>
    judged?.measurement ? { name: String(n), tone: TONES[judged.verdict], checks: judged.measurement.checks } : [],
  );
  return [...start, ...later];
}

/** As many as can be read in good time. */
function affordable(columns: readonly Column[]): readonly Column[] {
  const size = ({ checks }: Column): number =>
    checks.reduce((sum, { passed, failed, skipped }) => sum + passed + failed + skipped, 0);
  const count = Math.floor(MOST.results / Math.max(1, ...columns.map(size)));
  return spaced(columns, Math.max(2, Math.min(MOST.columns, count)));
}

/** By `failureKey`. What failed last comes first, as it is nearest to what is still wrong. */
function everFailed(evidence: Results<CheckEvidence>): Map<string, Row> {
  const rows = new Map<string, Row>();
  for (const { name: check, failures } of [...evidence.values()].reverse()) {
    for (const failure of failures.map((it) => ({ ...it, check }))) {
      if (rows.has(failureKey(failure))) continue;
      const { id, kind } = failure;
      rows.set(failureKey(failure), {
        check,
        id,
        name: kind === "finding" ? id : label(failure),
        isTest: kind === "test",
      });
    }
  }
  return rows;
}

/** First what an attempt broke, and then a sample of the rest. */
function rowsToShow(failed: Map<string, Row>, { attempts }: State): Row[] {
  const broke = new Set(attempts.flatMap(({ judged }) => judged?.broke.map(failureKey) ?? []));
  const broken = [...failed].flatMap(([it, row]) => (broke.has(it) ? row : []));
  const others = [...failed].flatMap(([it, row]) => (broke.has(it) ? [] : row));
  return [...broken.slice(0, MOST.rows * 4), ...spaced(others, MOST.rows)];
}

function cellsIn({ passed, skipped, failures }: CheckEvidence, wanted: ReadonlySet<string>): Map<string, Cell> {
  const cells = new Map<string, Cell>();
  for (const id of passed.map(keyOf)) if (wanted.has(id)) cells.set(id, "passed");
  for (const id of skipped.map(keyOf)) if (wanted.has(id)) cells.set(id, "skipped");
  for (const { id } of failures) if (wanted.has(id)) cells.set(id, "failed");
  return cells;
}

/** One bar for each stretch of columns with the same result. */
function strip({ check, id, isTest }: Row, columns: readonly Column[], cells: Results<Map<string, Cell>>): Part {
  const stretches: { cell: Cell; from: string; to: string; length: number }[] = [];
  for (const column of columns) {
    const summary = column.checks.find((it) => it.name === check);
    // A finding that is gone is mended, and a test that is gone is not.
    const ifGone = summary && summary.status !== "unrun" && !isTest ? "passed" : "absent";
    const cell = cells.get(summary?.evidence ?? "")?.get(id) ?? ifGone;
    const last = stretches.at(-1);
    if (last?.cell === cell) Object.assign(last, { to: column.name, length: last.length + 1 });
    else stretches.push({ cell, from: column.name, to: column.name, length: 1 });
  }
  const said = stretches.map(({ cell, from, to }) => `${cell} at ${from === to ? from : `${from} to ${to}`}`);
  const bars = stretches.map(
    ({ cell, length }, at) => h`<i class="${cell}" style="flex:${length}" title="${said[at]}"></i>`,
  );
  return h`<div role="img" aria-label="${said.join(", ")}">${bars}</div>`;
}

/** The shortest name that tells it from the other rows. */
function titleOf({ check, id, name }: Row, rows: readonly Row[]): string {
  if (rows.some((other) => other.id === id && other.check !== check)) return `${check}: ${id}`;
  const title = oneLine(name, 200);
  return rows.some((other) => other.id !== id && oneLine(other.name, 200) === title) ? id : title;
}

export function grid(folder: RunFolder, state: State): Part {
  const store = new EvidenceStore(folder);
  const all = columnsOf(state);
  const here = all.filter(({ checks }) => checks.every(({ evidence }) => store.has(evidence)));
  const columns = affordable(here);
  const ids = new Set(columns.flatMap(({ checks }) => checks.map(({ evidence }) => evidence)));
  const evidence = new Map([...ids].map((id) => [id, store.get(id)]));
  const failed = everFailed(evidence);
  const rows = rowsToShow(failed, state);
  if (rows.length === 0 || state.attempts.length === 0) return undefined;

  const wanted = new Set(rows.map(({ id }) => id));
  const cells = new Map([...evidence].map(([id, it]) => [id, cellsIn(it, wanted)]));
  const body = rows.map(
    (row) => h`<tr><th scope="row">${titleOf(row, rows)}</th><td>${strip(row, columns, cells)}</td></tr>`,
  );
  const labelEvery = Math.ceil(columns.length / 120) * (columns.length > 16 ? 10 : 1);
  const head = columns.map(({ name, tone }, at) => h`<b class="${tone}">${at % labelEvery === 0 && name}</b>`);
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
