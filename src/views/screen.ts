// Views make rows of plain text. A screen makes them safe, and lays them out.
import { printable } from "../core/text.ts";
import type { Tone } from "./account.ts";

/** A label, then a word and a text. The tone is the word's, or else the label's. An empty row is a gap. */
export interface Row {
  label?: string;
  word?: string;
  /** Dimmed, right after the word: the empty part of a bar. */
  track?: string;
  text?: string;
  tone?: Tone;
  /** It is meant to be copied, so no line break goes into it. */
  whole?: boolean;
}

export interface Screen {
  /** `at` is when it happened. */
  print(rows: readonly Row[], at?: string): void;
  /** Keeps these rows up to date below the rest, until it is called with none. A pipe does not show them. */
  pin(panel?: (width: number) => Row[]): void;
  /** Prints and redraws nothing while `work` has the terminal. */
  lend<T>(work: () => Promise<T>): Promise<T>;
}

export const LABEL_WIDTH = 13;

/** Breaks up what a CI runner would take for a workflow command. It may ignore invisible characters, so they hide none. */
export function noCommands(text: string): string {
  return text.replaceAll(/^([\p{Zs}\t\p{Cf}]*:)\p{Cf}*(?=:)|(#\p{Cf}*#)\p{Cf}*(?=\[)/gmu, "$1$2 ");
}

/** For text that a person must judge exactly: what would act on a terminal, or not be seen, is shown as an escape. */
export function spelledOut(text: string): string {
  const unseen = /(?![\n\t]|\r\n)[\p{C}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;
  return text.replaceAll(unseen, (it) => `\\u{${it.codePointAt(0)?.toString(16)}}`);
}

export function isTerminal(stream: { isTTY?: boolean }): boolean {
  const { CI = "", TERM } = process.env;
  return stream.isTTY === true && TERM !== "dumb" && ["", "0", "false"].includes(CI);
}

/** Only the first of the rows keeps the label. */
export function under(label: string, rows: readonly (Row | string)[]): Row[] {
  return rows.map((row, index) => ({ ...(typeof row === "string" ? { text: row } : row), label: index ? "" : label }));
}

export const commandRow = ([label, word]: [string, string]): Row => ({ label, word, tone: "strong", whole: true });

function pipe(stream: NodeJS.WriteStream, stamped: boolean): Screen {
  return {
    print(rows, at = new Date().toISOString()) {
      const lines = rows.flatMap(({ label = "", word = "", track = "", text }) =>
        printable([word + track, text].filter(Boolean).join(" "))
          .split("\n")
          .map((line, index) => `${(index ? "" : label).padEnd(LABEL_WIDTH - 1)} ${line}`.trimEnd()),
      );
      const shown = stamped ? lines.filter(Boolean).map((line) => `${at.slice(0, 19)}Z ${line}`) : lines;
      if (shown.length > 0) stream.write(`${shown.map(noCommands).join("\n")}\n`);
    },
    pin: () => undefined,
    lend: (work) => work(),
  };
}

/** With `stamped`, each line that goes to a pipe starts with its time. */
export async function openScreen(stream: NodeJS.WriteStream, stamped = false): Promise<Screen> {
  return isTerminal(stream) ? (await import("./terminal.ts")).terminal(stream) : pipe(stream, stamped);
}
