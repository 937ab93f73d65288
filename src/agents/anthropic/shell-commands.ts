// Takes a shell line apart for the permission rules.
import { basename } from "node:path";
import { forEachChild, parse, type SyntaxNode } from "unbash";

const SHELLS = new Set(["sh", "bash", "dash", "zsh", "ksh"]);
const WRAPPERS = new Set(
  "builtin bunx command corepack doas env exec nice nohup npx setsid stdbuf sudo time timeout xargs".split(" "),
);

export interface ShellLine {
  /** The words of each simple command, with quotes removed. One that another runs is listed as well. */
  commands: string[][];
  /** Files that output is redirected to. */
  written: string[];
}

/** Throws when the line does not parse, since what it would run is then unknown. */
export function takeApart(line: string, found: ShellLine = { commands: [], written: [] }): ShellLine {
  const add = ([program, ...args]: string[], stdin: string[] = []): void => {
    if (program === undefined) return;
    const name = basename(program);
    found.commands.push([program, ...args]);
    if (name === "eval") takeApart(args.join(" "), found);
    if (name === "find") args.forEach((arg, n) => /^-(exec|ok)(dir)?$/.test(arg) && add(args.slice(n + 1)));
    if (WRAPPERS.has(name) && !(name === "command" && /^-[vV]$/.test(args[0] ?? ""))) {
      const plain = args.filter((arg) => !/^(\w+=|[\d.]+[smhd]?$)/.test(arg));
      for (const n of operandsAt(plain, 0)) add(plain.slice(n), stdin);
    }
    if (SHELLS.has(name)) {
      const flag = args.findIndex((arg) => /^-\w*c\w*$/.test(arg));
      const scripts = flag < 0 ? stdin : operandsAt(args, flag + 1).map((n) => args[n] ?? "");
      for (const script of scripts) takeApart(script, found);
    }
  };

  const visit = (node: SyntaxNode): void => {
    const error = node.type === "Script" ? node.errors?.[0] : undefined;
    if (error) throw new Error(`The shell line does not parse: ${error.message}. Mend its quoting or syntax.`);
    // A variable such as PATH can change what an allowed command does.
    if (node.type === "Assignment") found.commands.push([node.text]);
    if (node.type === "Command" && node.name) {
      const stdin = node.redirects.flatMap((each) =>
        each.type === "HereDoc" ? [each.body.text] : each.type === "HereString" ? [each.target?.value ?? ""] : [],
      );
      add([node.name.value, ...node.args.map((arg) => (arg.type === "Word" ? arg.value : arg.text))], stdin);
    }
    if (node.type === "Redirect" && node.operator.includes(">") && node.target) {
      const { value } = node.target;
      if (value !== "/dev/null" && !(node.operator === ">&" && /^(\d+|-)$/.test(value))) found.written.push(value);
    }
    forEachChild(node, visit);
  };
  visit(parse(line));
  return found;
}

/** Where the next operand may be, from `start` on. A word after an option may be its value, or the operand. */
export function operandsAt(words: readonly string[], start: number): number[] {
  const places: number[] = [];
  for (let n = start, afterOption = false; n < words.length; n++) {
    const word = words[n] ?? "";
    const isOption = /^[-+]/.test(word);
    if (!isOption) places.push(n);
    if (!isOption && !afterOption) break;
    afterOption = isOption && !word.includes("=");
  }
  return places;
}
