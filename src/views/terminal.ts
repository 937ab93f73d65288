// A screen with colour, wrapped text, and a panel that is redrawn in place.
import { styleText } from "node:util";
import { createLogUpdate } from "log-update";
import wrapAnsi from "wrap-ansi";
import { printable } from "../core/text.ts";
import type { Tone } from "./account.ts";
import { LABEL_WIDTH, noCommands, type Row, type Screen } from "./screen.ts";

const REDRAW_MS = 250;
const WIDEST = 100;
const STYLES = {
  good: ["green", "bold"],
  bad: ["red", "bold"],
  warn: ["yellow", "bold"],
  strong: ["cyan", "bold"],
  dim: ["dim"],
} satisfies Record<Tone, Parameters<typeof styleText>[0]>;

export function terminal(stream: NodeJS.WriteStream): Screen {
  const update = createLogUpdate(stream, { showCursor: true });
  const coloured = stream.hasColors();
  const columns = (): number => stream.columns || 80;
  const room = (): number => Math.max(10, Math.min(columns(), WIDEST) - LABEL_WIDTH - 1);
  const paint = (tone: Tone | undefined, text: string): string =>
    coloured && tone && text ? styleText(STYLES[tone], text, { validateStream: false }) : text;

  function layOut({ label = "", word = "", track = "", text = "", tone, whole }: Row, cut: boolean): string {
    const body = [paint(tone, printable(word)) + paint("dim", track), printable(text).replaceAll("\t", "  ")]
      .filter(Boolean)
      .join(" ");
    const lines = whole ? [body] : wrapAnsi(body, room(), { hard: true, wordWrap: !cut, trim: false }).split("\n");
    const start =
      paint(word + track ? "dim" : (tone ?? "dim"), label) + " ".repeat(Math.max(1, LABEL_WIDTH - label.length));
    const shown = cut ? [lines[0] + (lines.length > 1 ? "…" : "")] : lines.map((line) => line.replace(/^ (?=\S)/, ""));
    return noCommands(start + shown.join(`\n${" ".repeat(LABEL_WIDTH)}`)).trimEnd();
  }

  let panel: ((width: number) => Row[]) | undefined;
  let timer: NodeJS.Timeout | undefined;
  let frame = "";
  let held: string[] | undefined;

  function draw(above = ""): void {
    if (held) return void held.push(above);
    const rows = panel?.(room()).slice(0, Math.max(1, (stream.rows || 24) - 2)) ?? [];
    const next = rows.map((row) => layOut(row, true)).join("\n");
    if (next === frame && !above) return;
    // Whole frames, so that a key pressed at the terminal garbles nothing.
    stream.cork();
    update.clear();
    stream.write(above);
    if (next) update(next);
    stream.uncork();
    frame = next;
  }

  /** A narrower terminal has folded the panel's lines, and log-update knows only how many it wrote. */
  function resized(): void {
    const height = (text: string): number => text.split("\n").length;
    const folded = height(wrapAnsi(frame, columns(), { hard: true, wordWrap: false, trim: false })) - height(frame);
    update.clear();
    stream.moveCursor(0, -folded);
    stream.clearScreenDown();
    frame = "";
    draw();
  }

  return {
    print: (rows) => draw(rows.map((row) => `${layOut(row, false)}\n`).join("")),
    pin(next) {
      panel = next;
      clearInterval(timer);
      stream.off("resize", resized);
      if (next) {
        timer = setInterval(draw, REDRAW_MS).unref();
        stream.on("resize", resized);
      }
      draw();
    },
    async lend(work) {
      update.clear();
      frame = "";
      const lines: string[] = (held = []);
      try {
        return await work();
      } finally {
        held = undefined;
        draw(lines.join(""));
      }
    },
  };
}
