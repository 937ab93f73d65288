import * as fc from "fast-check";
import { expect, test } from "vitest";
import { watchCalls } from "../../src/core/repeated-calls.ts";

/** One letter a step: fine, warn or stop. */
const watch = (count: number, step: (n: number) => string[]) =>
  Array.from({ length: count }, (_, n) => ({ action: step(n)[0], observation: step(n)[1] }))
    .map(watchCalls())
    .map((verdict) => verdict[0])
    .join("");

const long = Array.from({ length: 80 }, (_, n) => `word${n}`).join(" ");

test.for([
  ["one call", () => ["bash npm test", "1 failed"], "ffwwwwss"],
  ["one call whose timings differ", (n) => ["bash npm test", `1 failed in ${n}.5s at 10:00:0${n}`], "ffwwwwss"],
  ["one call, respaced and requoted", (n) => [`bash grep ${" ".repeat(n)}${n % 2 ? "'x'" : '"x"'} a`, ""], "ffwwwwss"],
  ["a failing call with small changes", (n) => [`bash cat missing.txt # try ${n}`, "No such file"], "ffwwwwss"],
  ["long calls and results that are nearly the same", (n) => [`bash ${long} ${n}`, `${long} ${n}`], "ffwwwwss"],
  [
    "a cycle of two",
    (n) =>
      [
        ["edit a.js x y", "ok"],
        ["bash npm test", "1 failed"],
      ][n % 2],
    "ffffwwws",
  ],
  ["a cycle of four", (n) => [`tool${n % 4}`, "ok"], "ffffffffwwwws"],
] as const)("%s is warned of, then stopped", ([, step, verdicts]) => {
  expect(watch(verdicts.length, step)).toBe(verdicts);
});

test.for([
  ["one edit applied to file after file", (n) => [`edit src/file${n}.ts ${long}`, "ok"]],
  ["one edit applied to place after place", (n) => [`edit src/a.ts class${n} ${long}`, "ok"]],
  ["one search that fails in file after file", (n) => [`bash grep '${long}' lib/file${n}.py`, "not found"]],
  ["tests after each new edit", (n) => (n % 2 ? ["bash npm test", "1 failed"] : [`edit a.js old${n} new${n}`, "ok"])],
  ["one call with new results", (n) => ["bash ./next-migration", `applied ${n}`]],
  ["paging through a file", (n) => [`read a.js ${n * 100}`, `line${n} ${n}`]],
] as const)("%s is work", ([, step]) => {
  expect(watch(30, step)).toBe("f".repeat(30));
});

test("a new step starts the count again", () => {
  expect(watch(8, (n) => (n === 6 ? ["edit a.js", "ok"] : ["bash npm test", "1 failed"]))).toBe("ffwwwwff");
});

test("a stop always follows a warning", () => {
  const property = fc.property(fc.array(fc.nat(3), { maxLength: 60, size: "max" }), (calls) => {
    expect(watch(calls.length, (n) => [`tool${calls[n]}`, ""])).toMatch(/^(?![^w]*s)/);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
