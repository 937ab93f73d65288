// Replaces each local's name with a number. With no grammar to go by, it errs one way: a name that is anywhere used
// without a declaration in sight keeps its spelling throughout the file.
import { declaration, isReserved, type Span } from "./declarations.ts";
import type { Language } from "./languages.ts";
import { outline, selects } from "./outline.ts";
import { isName } from "./tokens.ts";

/** A name that a string may interpolate. */
const IN_A_STRING = /(?<=[{$]|\\\()\w+/g;

interface Local {
  name: string;
  span: Span;
  uses: number;
}

export function withLocalsNumbered(tokens: readonly string[], { locals: family }: Language): readonly string[] {
  if (!family) return tokens;
  const places = outline(tokens);
  const functions = new Set(tokens.filter((_, at) => /^(?:def|fun|func)$/.test(tokens[at - 1] ?? "")));
  const spelled = new Set<string>();
  const starting = new Map<number, Local[]>();

  const isVariable = places.map(({ group }, at) => {
    const [name = "", before = "", after = ""] = [tokens[at], tokens[at - 1], tokens[at + 1]];
    if (/^['"`]/.test(name)) {
      for (const word of name.match(name.startsWith("'#define") ? /\w+/g : IN_A_STRING) ?? []) spelled.add(word);
    }
    if (!isName(name) || isReserved(name) || selects(before) || (before === "->" && family === "typed")) return false;
    const span = declaration(family, tokens, places, at);
    if (span) {
      const local = { name, span, uses: 0 };
      if (!starting.get(span[0])?.push(local)) starting.set(span[0], [local]);
      return true;
    }
    const python = family === "assigned";
    const startsEntry = /^[{,(;]$/.test(before);
    if (startsEntry && (python ? group.opener === "(" && after === "=" : after === ":")) {
      // A key or a named argument. Naming an argument of this file's own function ties down the parameter.
      if (group.opener === "(" && functions.has(tokens[group.start - 1] ?? "")) spelled.add(name);
      return false;
    }
    const shorthand =
      (family === "javascript" || family === "keyword") && group.opener === "{" && /^[{,]$/.test(before);
    if (
      shorthand &&
      (after === "," || (after === "}" && (family === "javascript" || /^[A-Z]/.test(tokens[group.start - 1] ?? ""))))
    )
      spelled.add(name);
    return true;
  });

  const inScope = new Map<string, Local[]>();
  const bound = tokens.map((token, at) => {
    for (const local of starting.get(at) ?? []) {
      const stack = inScope.get(local.name) ?? [];
      inScope.set(local.name, stack);
      if (stack.at(-1)?.span[1] !== local.span[1]) stack.push(local);
    }
    if (!isVariable[at]) return undefined;
    const stack = inScope.get(token) ?? [];
    while ((stack.at(-1)?.span[1] ?? at) < at) stack.pop();
    const local = stack.at(-1);
    if (local) local.uses++;
    else spelled.add(token);
    return local;
  });

  const numbers = new Map<Local, number>();
  return tokens.map((token, at) => {
    const local = bound[at];
    // What the top of a file declares and never uses is there for other files.
    const forOthers = local?.uses === 1 && local.span[0] === 0 && local.span[1] >= tokens.length;
    if (!local || forOthers || spelled.has(token)) return token;
    if (!numbers.has(local)) numbers.set(local, numbers.size);
    return `\x03${numbers.get(local)}`;
  });
}
