// A yes-or-no question for the person at the terminal.
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { spelledOut } from "./screen.ts";

const PATIENCE_MS = 180_000;
const DRAIN_MS = 100;

/** Anything but a yes that was typed after the question appeared is a no. */
export async function ask(stream: NodeJS.WriteStream, question: string, withdrawn: AbortSignal): Promise<boolean> {
  if (withdrawn.aborted) return false;
  // Raw mode hands over a half-typed line too, so that it is dropped with the rest.
  process.stdin.setRawMode(true).resume();
  await sleep(DRAIN_MS);
  process.stdin.setRawMode(false);

  // Not as a terminal, so that Ctrl-C stays a signal.
  const lines = createInterface({ input: process.stdin, terminal: false, signal: withdrawn });
  const giveUp = (): void => lines.close();
  const timer = setTimeout(giveUp, PATIENCE_MS);
  process.on("SIGINT", giveUp);
  stream.write(`\n${spelledOut(question)}\n[y/N] `);
  const answer = await new Promise<string | undefined>((resolve) => lines.once("line", resolve).once("close", resolve));
  clearTimeout(timer);
  process.off("SIGINT", giveUp);
  lines.close();
  stream.write(answer === undefined ? "\nNo answer, which counts as no.\n\n" : "\n");
  return /^y(es)?$/i.test(answer?.trim() ?? "");
}
