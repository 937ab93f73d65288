// Loaded through NODE_OPTIONS into every Node process of a check, so that it reaches a tool however deep it is started.
import { existsSync, realpathSync } from "node:fs";
import Module from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { begin, hasBegun, isWanted, stopProbing, write } from "./channel.ts";
import { probeEslint } from "./eslint.ts";
import { probeJest } from "./jest.ts";
import { probeMocha } from "./mocha.ts";
import { probeNodeTest } from "./node-test.ts";
import { probeVitest } from "./vitest.ts";

const TOOL =
  /^(.*\/(vitest|jest|mocha|eslint|oxlint|typescript))(?:-cli)?\/(?:bin\/(?:_?\2|tsc)|vitest|lib\/cli\/cli)(?:\.[cm]?js)?$/;
/** Their output is read. */
const READ_RUNNER = /\/node_modules\/(ava\/(entrypoints\/)?cli|tap\/(dist\/\w+|bin)\/run|uvu\/bin)\.[cm]?js$/;
const NYC_WRAPPER = /\/\.node-spawn-wrap-[^/]*\/node$|\/nyc\/bin\/wrap\.js$/;

/** Biome shows 20 findings unless it is told otherwise. */
function liftBiomesLimit(args: string[]): void {
  const isLimited = /^(check|ci|lint|format)$/.test(args[0] ?? "") && !args.join(" ").includes("--max-diagnostics");
  if (isLimited && process.env.PAWL_BIOME_SHOWS_ALL) process.argv.splice(3, 0, "--max-diagnostics=10000");
}

/** In parallel mode, Jasmine refuses a reporter that a helper adds. */
function addJasminesHelper(args: string[]): void {
  if (/^(init|examples|enumerate|help|version)$/.test(args[0] ?? "") || args.join(" ").includes("--parallel")) return;
  // The option takes a glob.
  const helper = join(__dirname, "jasmine.cjs").replaceAll(/[*?[\](){}]/g, "\\$&");
  process.argv.splice(2, 0, `--helper=${helper}`);
}

/** Before version 15, nyc starts scripts of its own, which go on to run the real one in the same process. */
function probeBehindNyc(): void {
  const runMain = Module.runMain.bind(Module);
  Module.runMain = (...args) => {
    if (NYC_WRAPPER.test(process.argv[1] ?? "")) return runMain(...args);
    Module.runMain = runMain;
    probeIfItFits();
    Module.runMain(...args);
  };
}

function probe(): void {
  const [, script = "", ...args] = process.argv;
  if (NYC_WRAPPER.test(script)) return probeBehindNyc();
  const main = [script, `${script}.js`].filter(existsSync).map((path) => realpathSync(path))[0] ?? "";
  const [, folder = "", tool] = (main.includes("/node_modules/") && TOOL.exec(main)) || [];
  const flags = process.execArgv.join(" ");
  // Under `node --test`, each file's own process reports.
  if (process.execArgv.includes("--test") && !/-isolation[= ]none/.test(flags)) return;

  if (READ_RUNNER.test(main)) return stopProbing();
  if (main.endsWith("/@biomejs/biome/bin/biome")) return liftBiomesLimit(args);
  if (main.endsWith("/jasmine/bin/jasmine.js")) return addJasminesHelper(args);

  if (tool === "vitest") probeVitest(folder);
  else if (tool === "mocha") probeMocha(folder);
  else if (tool === "eslint") probeEslint(folder);
  else if (tool === "oxlint") {
    if (process.env.PAWL_OXLINT_FORMAT && !args.some((arg) => /^(-f|--format)/.test(arg)))
      process.argv.splice(2, 0, "--format=unix");
  } else if (tool === "typescript") {
    begin("tsc");
    write({ finished: true });
  } else if (!process.env.NODE_TEST_CONTEXT) probeJest(__filename);
  const endNodeTest = tool ? undefined : probeNodeTest(main);

  let isIdle = false;
  process.on("beforeExit", () => (isIdle = true));
  process.on("uncaughtExceptionMonitor", () => (isIdle ||= process.listenerCount("uncaughtException") === 0));
  process.on("exit", (code) => {
    const frames = String(new Error().stack).split("\n");
    const exit = frames.findLastIndex((frame) => /\bprocess\.(\w+ \[as )?exit\b/.test(frame));
    const caller = exit >= 0 ? (frames[exit + 1] ?? "") : isIdle ? undefined : "";
    endNodeTest?.(code, caller);
    if (hasBegun() || code !== 0 || !caller || /node_modules|node:/.test(caller)) return;
    // The project's own code ended a runner before any test began, or ended a script that had loaded it.
    const [, url = ""] = /((?:file:\/\/)?\/.*):\d+:\d+/.exec(caller) ?? [];
    const endedBy = url.startsWith("file:") ? fileURLToPath(url) : url;
    if (tool) begin(tool);
    else if (main && endedBy && endedBy !== main) {
      begin(main);
      write({ endedBy });
    }
  });
}

function probeIfItFits(): void {
  try {
    probe();
  } catch {
    // A version of a tool that the probe does not fit still runs, and its exit status decides.
  }
}

if (isWanted) probeIfItFits();
