// Failures and spend by iteration, and bars that split a total.
import type { Attempt, State } from "../../core/state.ts";
import { AMOUNTS, type Status, TONES } from "../account.ts";
import type { Split } from "../totals.ts";
import { h, type Html, type Part } from "./html.ts";

const [LEFT, RIGHT, TOP, BOTTOM] = [60, 16, 12, 26];
const WIDTHS = { wide: 920, narrow: 358 };

type Point = [iteration: number, value: number];
type Place = (point: Point) => [x: number, y: number];

/** Round numbers from 0 up to the first that reaches `most`. */
function ticks(most: number, count: number, smallest: number): number[] {
  const power = 10 ** Math.floor(Math.log10(Math.max(most / count, smallest)));
  const step = [1, 2, 5].map((it) => it * power).find((it) => it * count >= most) ?? power * 10;
  return Array.from({ length: Math.max(1, Math.ceil(most / step)) + 1 }, (_, index) => index * step);
}

interface Plot {
  title: string;
  height: number;
  line: Point[];
  levels: number[];
  format: (value: number) => string;
  marks?: (place: Place) => Part;
}

/** Text shrinks with its drawing, so a phone gets one of its own. */
const plot = (what: Plot, last: number): Part => [drawing(what, last, "wide"), drawing(what, last, "narrow")];

function drawing({ title, height, line, levels, format, marks }: Plot, last: number, size: keyof typeof WIDTHS): Html {
  const width = WIDTHS[size];
  const place: Place = ([iteration, value]) => [
    Math.round(LEFT + (iteration / last) * (width - LEFT - RIGHT)),
    Math.round(TOP + (1 - value / (levels.at(-1) ?? 1)) * (height - TOP - BOTTOM)),
  ];
  const path = line.map(place).map(([x, y], index) => (index ? `H${x}V${y}` : `M${x} ${y}`));
  const rules = levels.map((level) => {
    const [, y] = place([0, level]);
    return h`<path class="rule" d="M${LEFT} ${y}H${width - RIGHT}"/><text x="${LEFT - 12}" y="${y + 4}" text-anchor="end">${format(level)}</text>`;
  });
  const labels = ticks(last, size === "wide" ? 10 : 6, 1)
    .filter((tick) => tick <= last)
    .map(
      (tick) => h`<text x="${place([tick, 0])[0]}" y="${height - 4}" text-anchor="middle">${tick || "start"}</text>`,
    );
  return h`<svg class="${size}" viewBox="0 0 ${width} ${height}" role="img" aria-label="${title}">${rules}${labels}
<path class="area" d="${path}V${height - BOTTOM}H${LEFT}"/><path class="line" d="${path}"/>${marks?.(place)}</svg>`;
}

export const key = (tone: string, text: string): Html => h`<span class="key"><i class="${tone}"></i>${text}</span>`;

export function plots({ attempts, branch: { baseline }, work }: State, status: Status): Part {
  if (!baseline || attempts.length === 0) return undefined;
  const last = Math.max(work.iterations, attempts.at(-1)?.iteration ?? 1);
  return [failuresPlot(attempts, baseline.failing, last), spendPlot(attempts, status, last)];
}

function dotRadius(iterations: number): number {
  if (iterations > 300) return 1.5;
  if (iterations > 60) return 2.5;
  return iterations > 15 ? 3.5 : 6;
}

function failuresPlot(attempts: readonly Attempt[], atStart: number, last: number): Html {
  const failing = (attempt: Attempt): number | undefined => attempt.judged?.measurement?.failing;
  const measured = attempts.filter((attempt) => failing(attempt) !== undefined);
  const kept = attempts.map((it): Point => [
    it.iteration,
    (it.landed ? failing(it) : it.head.measurement?.failing) ?? 0,
  ]);
  // Of the attempts that ran side by side, the one that landed says where the branch went.
  const landed = new Set(attempts.filter((it) => it.landed).map(({ iteration }) => iteration));
  const line = kept.filter(([iteration], index) => attempts[index]?.landed || !landed.has(iteration));
  const dots = (place: Place): Part =>
    measured.map((attempt) => {
      const { n, iteration, judged } = attempt;
      const [x, y] = place([iteration, failing(attempt) ?? 0]);
      return h`<a href="#attempt-${n}" tabindex="-1"><circle class="${judged && TONES[judged.verdict]}" cx="${x}" cy="${y}" r="${dotRadius(last)}"><title>Attempt ${n}: ${judged?.verdict}, ${failing(attempt)} failing</title></circle></a>`;
    });
  const levels = ticks(Math.max(atStart, ...measured.map((it) => failing(it) ?? 0)), 4, 1);
  const title = `Failures by iteration, from ${atStart} to ${line.at(-1)?.[1]}`;
  const verdicts = [...new Set(measured.flatMap(({ judged }) => judged?.verdict ?? []))];
  return h`<h3>Failures by iteration <span>${key("stroke", "on the branch")}${verdicts.map((it) => key(`dot ${TONES[it]}`, it))}</span></h3>
${plot({ title, height: 190, line: [[0, atStart], ...line], levels, format: AMOUNTS.tokens, marks: dots }, last)}`;
}

/** In dollars, or in tokens where no cost is known. */
function spendPlot(attempts: readonly Attempt[], { costUsd: whole, knownCostUsd, tokens }: Status, last: number): Part {
  const costUsd = whole ?? knownCostUsd;
  if (!costUsd && !tokens) return undefined;

  let sum = 0;
  const line: Point[] = [[0, 0]];
  for (const { iteration, spend } of attempts) {
    sum += costUsd ? spend.costUsd : spend.tokens;
    line.push([iteration, sum]);
  }
  const name = costUsd ? `Dollars spent${whole ? "" : ", as far as is known"}` : "Tokens spent";
  const compact = new Intl.NumberFormat("en-US", { notation: "compact" });
  const format = costUsd ? AMOUNTS.cost : (count: number): string => compact.format(count);
  const levels = ticks(sum, 3, costUsd ? 0.001 : 1);
  return h`<h3>${name}</h3>${plot({ title: name, height: 130, line, levels, format }, last)}`;
}

export function splitBar(title: string, split: Split, format: (amount: number) => string): Part {
  const total = split.reduce((sum, [, amount]) => sum + amount, 0);
  const parts = split.map(([, amount], index) => h`<i class="part${index}" style="flex:${amount}"></i>`);
  const keys = split.map(([name, amount], index) => key(`part${index}`, `${format(amount)} ${name}`));
  return total > 0 && h`<h3>${title} <span>${keys}</span></h3><div class="split">${parts}</div>`;
}
