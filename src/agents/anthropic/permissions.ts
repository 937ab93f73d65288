// Allow, ask and deny rules. A rule is `tool`, `tool(pattern)`, or the start of a shell command such as `git push`.
import { basename, relative, resolve } from "node:path";
import picomatch from "picomatch";
import type { Settings } from "../../core/settings.ts";
import { operandsAt, takeApart } from "./shell-commands.ts";
import { realPath } from "./tools/bounds.ts";
import type { Action } from "./tools/tool.ts";

const DENIED = `sudo, doas, su, git push, gh pr merge, gh release create, docker push, podman push, npm publish,
  npm unpublish, pnpm publish, yarn publish, yarn npm publish, bun publish, deno publish, jsr publish, cargo publish,
  poetry publish, uv publish, flit publish, hatch publish, twine upload, gem push, mvn deploy`.split(/,\s+/);
const READING_TOOLS = new Set(["read", "search", "explore", "find_tool"]);
const READING_COMMANDS = /^(cat|cd|echo|grep|head|ls|pwd|tail|wc|git (diff|log|show|status)(?!.* --output))( |$)/s;

/** One thing that a call does. A shell line does several. */
interface Subject {
  tool: string;
  words?: string[];
  /** As it was named, and where that leads. */
  paths?: string[];
  reads: boolean;
}

export interface Ruling {
  effect: "ask" | "deny";
  rule: string;
  subject: string;
}

/** The strictest ruling on anything that the call does. Undefined means that it may run. */
export function rulingOn(
  call: Pick<Action, "tool" | "input">,
  { allow, ask, deny }: Settings["permissions"],
  cwd: string,
): Ruling | undefined {
  const rulings = subjectsOf(call, cwd).flatMap((each): Ruling[] => {
    const subject = `\`${each.words?.join(" ") ?? [each.tool, ...(each.paths ?? []).slice(0, 1)].join(" ")}\``;
    const denying = deny.find((rule) => matches(rule, each, true));
    if (denying !== undefined) return [{ effect: "deny", rule: denying, subject }];
    // Among the rest the narrowest rule wins, and of equals the first in this list.
    const [winner] = [
      ...(each.reads ? [] : ask).map((rule) => ({ effect: "ask" as const, rule })),
      ...allow.map((rule) => ({ effect: "allow" as const, rule })),
      ...DENIED.map((rule) => ({ effect: "deny" as const, rule })),
    ]
      .filter(({ effect, rule }) => matches(rule, each, effect !== "allow"))
      .sort((a, b) => narrowness(b.rule, each) - narrowness(a.rule, each));
    return winner && winner.effect !== "allow" ? [{ ...winner, subject }] : [];
  });
  return rulings.find(({ effect }) => effect === "deny") ?? rulings[0];
}

function subjectsOf({ tool, input }: Pick<Action, "tool" | "input">, cwd: string): Subject[] {
  const pathsOf = (path: string): string[] => [
    relative(cwd, resolve(cwd, path)),
    relative(realPath(cwd), realPath(resolve(cwd, path))),
    resolve(cwd, path),
  ];
  if (tool !== "bash") {
    return [{ tool, paths: typeof input.path === "string" ? pathsOf(input.path) : [], reads: READING_TOOLS.has(tool) }];
  }
  const { commands, written } = takeApart(String(input.command));
  return [
    ...commands.map((words) => ({ tool, words, reads: READING_COMMANDS.test(words.join(" ")) })),
    ...written.flatMap((path) => [
      { tool, words: [">", path], reads: false },
      { tool: "write", paths: pathsOf(path), reads: false },
    ]),
  ];
}

/** What the rule asks of this subject beyond its tool: "" for nothing more, undefined if it is about something else. */
function patternFor(rule: string, { tool, words }: Subject): string | undefined {
  const [, name = rule, pattern] = /^([\w*-]+)\((.*)\)$/s.exec(rule.trim()) ?? [];
  // A rule on changing a file would mean little if the other tool could change it.
  const names = tool === "edit" || tool === "write" ? ["edit", "write"] : [tool.toLowerCase()];
  const named = names.some((each) => fits(name.toLowerCase(), each) || each.startsWith(`${name.toLowerCase()}__`));
  if (named) return pattern ?? "";
  return words && pattern === undefined ? rule : undefined;
}

function narrowness(rule: string, subject: Subject): number {
  const pattern = (patternFor(rule, subject) ?? "").replace(/:\*$/, "").replaceAll("*", "").trim();
  return pattern ? 1000 + pattern.length : rule.replace(/\(.*|\*/gs, "").length;
}

function fits(pattern: string, word: string): boolean {
  const parts = pattern.split("*").map((part) => part.replaceAll(/[^\w]/g, "\\$&"));
  return new RegExp(`^${parts.join(".*")}$`, "s").test(word);
}

/** A `wary` match looks past a program's folder and its options, so `git push` catches `/bin/git -C . push`. */
function matches(rule: string, subject: Subject, wary: boolean): boolean {
  const pattern = patternFor(rule, subject);
  if (pattern === undefined || pattern === "") return pattern === "";
  const { words, paths = [] } = subject;
  if (!words) {
    const isMatch = picomatch(pattern, { dot: true, basename: !pattern.includes("/") });
    return wary ? paths.some((path) => isMatch(path)) : isMatch(paths[1] ?? "");
  }
  const follows = ([next, ...rest]: string[], at: number): boolean => {
    if (next === undefined) return true;
    if (next === "*") return words.some((_, n) => n >= at && follows(rest, n)) || rest.length === 0;
    const places = wary && at > 0 ? [...words.keys()].filter((n) => n >= at && n <= lastPlace(words, at, next)) : [at];
    const spellings = (word: string): string[] =>
      wary && at === 0 ? [word, word.includes("=") ? word : basename(word)] : [word];
    return places.some(
      (n) => n < words.length && spellings(words[n] ?? "").some((word) => fits(next, word)) && follows(rest, n + 1),
    );
  };
  return follows(pattern.replace(/:\*$/, "").trim().split(/\s+/), 0);
}

/** An option may come anywhere in a command. An operand must be the next one. */
function lastPlace(words: string[], at: number, wanted: string): number {
  return wanted.startsWith("-") ? words.length : (operandsAt(words, at).at(-1) ?? at);
}
