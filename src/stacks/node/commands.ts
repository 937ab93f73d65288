// How the commands of Node's tools read.
import { basename, dirname, join, resolve } from "node:path";
import { isFile } from "../../system/glob.ts";
import { invocationOf, mainScript } from "../common/options.ts";
import { anyOf } from "../common/patterns.ts";
import type { Commands, Launch, Program, References } from "../stack.ts";
import { packageLines } from "./launchers.ts";
import { CHECK_FIELDS } from "./manifest.ts";
import { manifestIn, packageAbove } from "./packages.ts";

const INTERPRETER = /^(node|tsx|ts-node|zx)$/;
export const RUNNER =
  /^(jest|vitest|mocha|ava|tape?|playwright|uvu|jasmine|karma|qunit|cypress|wdio|testcafe|cucumber-js|web-test-runner)$/;
const INSTALLED_TOOL = /node_modules\/.*?([\w-]+)(?:\.[cm]?js)?$/;

function launch({ name, args, cwd }: Program): Launch | undefined {
  const tasks = packageLines(name, args, cwd);
  if (tasks) return { tasks };
  if (!INTERPRETER.test(name)) return undefined;
  const { script: first, rest } = invocationOf(args);
  const [, tool] = INSTALLED_TOOL.exec(first) ?? [];
  if (tool) return { command: [tool, ...rest] };
  const script = mainScript(args);
  const lacksEnding = script && isFile(resolve(cwd, `${script.pattern}.js`));
  return { script: lacksEnding ? { ...script, pattern: `${script.pattern}.js` } : script };
}

function isUnfit({ name, args }: Program): boolean {
  const watchesOrWrites = args.includes("-w") && /^(tsc|vitest|mocha|jest|prettier)$/.test(name);
  const updatesSnapshots = args.includes("-u") && /^(vitest|jest)$/.test(name);
  return name === "nodemon" || watchesOrWrites || updatesSnapshots;
}

function isEntryPoint(path: string): boolean {
  const folder = packageAbove(dirname(path));
  const { main, bin } = manifestIn(folder);
  const entries = [main, ...(typeof bin === "object" ? Object.values(bin ?? {}) : [bin])];
  return entries.some((entry) => typeof entry === "string" && join(folder, entry) === path);
}

const IMPORT = /\b(?:from|import|require)\s*\(?\s*["'](\.[^"']+)["']/g;
const FILE_SETTING =
  /preset|runner|setupFiles\w*|global(?:Setup|Teardown)|(?:testE|e)nvironment|snapshot(?:Serializers|Resolver)/;

const references: References = {
  importsIn: (text) => Array.from(text.matchAll(IMPORT), ([, path = ""]) => path),
  endings: [".js", ".cjs", ".mjs", ".ts", ".json", "/index.js", "/index.ts"],
  // To a bundler or a packager, `file` and `require` name the product.
  fileSettings: (path) =>
    /mocha|ava\.|package\.json/.test(basename(path)) ? anyOf(FILE_SETTING, /file|require/) : FILE_SETTING,
  settingsIn(path) {
    if (basename(path) !== "package.json") return undefined;
    return JSON.stringify(Object.entries(manifestIn(dirname(path))).filter(([field]) => CHECK_FIELDS.includes(field)));
  },
};

export const commands: Commands = {
  wrappers: [
    { start: /^(cross-env|corepack) / },
    { start: /^(npx|pnpx|bunx|dotenv) /, valued: /^(-[pe]|--package)$/ },
    {
      start: /^(c8|nyc) /,
      valued: /^(-[rxno]|--(reporter|include|exclude|lines|branches|functions|statements|config))$/,
    },
  ],
  aliases: { _mocha: "mocha" },
  interpreters: INTERPRETER,
  runners: anyOf(/node|tsx|ts-node|c8|nyc/, RUNNER),
  statics: anyOf(
    /tsc|tsgo|vue-tsc|svelte-check/,
    /eslint|oxlint|oxfmt|biome|prettier|stylelint|standard|xo|knip|publint|attw|markdownlint\S*|cspell/,
    /esbuild|tsup|tsdown|rollup|webpack|swc|babel/,
    /(vite|next|astro|nuxt) (build|lint|check)|node (-c|--check)/,
  ),
  withOtherShortOptions: /prettier/,
  pickingOptions: /-t|--(grep|testNamePattern|test-name-pattern)/,
  settingsOptions: /--(tsconfig|(experimental-)?loader|globalSetup|setupFiles\w*)/,
  settingsInFolder: "tsconfig.json",
  optionVariables: { NODE_OPTIONS: "node" },
  programFolder: "node_modules/.bin",
  launch,
  isUnfit,
  isEntryPoint,
  references,
  unlock: [
    [/\bnpm (?:ci|clean-install)\b/g, "npm install --no-save"],
    [/\b(pnpm\b[^&|;]*) --frozen-lockfile\b/g, "$1 --no-frozen-lockfile"],
    [/\b(yarn\b[^&|;]*) --frozen-lockfile\b/g, "$1 --pure-lockfile"],
    [/\b(yarn\b[^&|;]*) --immutable(?![\w-])/g, "$1 --no-immutable"],
    [/\b(bun\b[^&|;]*) --frozen-lockfile\b/g, "$1 --no-save"],
    [/\bbun ci\b/g, "bun install --no-save"],
    // Where CI is set, pnpm freezes the lock file unasked.
    [/\bpnpm (?:install|i)\b(?![^&|;]*--no-frozen-lockfile)/g, "$& --no-frozen-lockfile"],
  ],
};
