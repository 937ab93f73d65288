import { needsNoPerson, type Landing, type Row } from "./replay.ts";

export interface Totals {
  /** Every commit but those left out. The next four add up to it. */
  counted: number;
  whole: number;
  proposal: number;
  inPart: number;
  notLanded: number;
  leftOut: number;
  noPerson: number;
}

export function totalsOf(rows: Row[]): Totals {
  const count = (landing: Landing): number => rows.filter((row) => row.landing === landing).length;
  return {
    counted: rows.length - count("left out"),
    whole: count("whole"),
    proposal: count("proposal"),
    inPart: count("in part"),
    notLanded: count("not landed"),
    leftOut: count("left out"),
    noPerson: rows.filter(needsNoPerson).length,
  };
}

export function describeTotals({ counted, whole, proposal, inPart, notLanded, leftOut, noPerson }: Totals): string {
  if (counted === 0) return `No commit was counted, and ${leftOut} left out.`;
  const share = (part: number): string => `${part} of ${counted} (${((100 * part) / counted).toFixed(1)}%)`;
  return [
    `${whole} whole, ${proposal} whole as a proposal, ${inPart} in part, ${notLanded} not landed; ${leftOut} left out`,
    `Land whole: ${share(whole + proposal)}`,
    `Need no person: ${share(noPerson)}`,
  ].join("\n");
}

export function describeRow(row: Row): string {
  const heading = `${row.id.slice(0, 10)}  ${row.landing.padEnd(10)}  ${row.seconds.toFixed(1).padStart(5)} s  ${row.subject}`;
  return [heading, ...details(row).map((line) => `    ${line.replaceAll("\n", " ").slice(0, 240)}`)].join("\n");
}

function details({ landing, leftOut, differs, result }: Row): string[] {
  if (leftOut) return [leftOut];
  if (!result || (landing === "whole" && result.outcome === "done")) return [];
  const lines = result.attempts.map(({ n, verdict, reason }) => `attempt ${n}, ${verdict}: ${reason}`);
  if (landing === "in part") lines.push(`differs in ${differs.join(", ")}`);
  return [...lines, `ended ${result.outcome}: ${result.reason}`];
}
