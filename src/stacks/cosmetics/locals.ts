// Replaces each local's name with a number. With no grammar to go by, it errs one way: a name that is anywhere used
// without a declaration in sight keeps its spelling throughout the file.
import { addTo } from "../../core/lists.ts";
import { declaration, isReserved, type Span } from "./declarations.ts";
import type { Language } from "./languages.ts";
import { type Group, outline, selects } from "./outline.ts";
import { isName } from "./tokens.ts";

/** A name that a string may interpolate. */
const IN_A_STRING = /(?<=[{$]|\\\()\w+/g;

interface Local {
  name: string;
  span: Span;
  uses: number;
}

interface Names {
  /** For each token, whether it is a variable: no keyword, field, key or named argument. */
  isVariable: boolean[];
  /** The locals, by the token at which their scope starts. */
  starting: Map<number, Local[]>;
  /** Names whose spelling matters, such as `total` in `{ total }` or in `"${total}"`. */
  spelled: Set<string>;
}

type Family = NonNullable<Language["locals"]>;

function namesInString(token: string): string[] {
  if (!/^['"`]/.test(token)) return [];
  return token.match(token.startsWith("'#define") ? /\w+/g : IN_A_STRING) ?? [];
}

/** `a` in `{ a: 1 }`, or in Python's `f(a=1)`. */
function isKey(family: Family, { opener }: Group, before: string, after: string): boolean {
  if (!/^[{,(;]$/.test(before)) return false;
  return family === "assigned" ? opener === "(" && after === "=" : after === ":";
}

/** `a` in `{ a, b }`, or in Rust's `Point { a }`, is a key as well as a variable. `owner` stands before the brace. */
function isShorthand(family: Family, { opener }: Group, owner: string, before: string, after: string): boolean {
  if (family !== "javascript" && family !== "keyword") return false;
  if (opener !== "{" || !/^[{,]$/.test(before)) return false;
  return after === "," || (after === "}" && (family === "javascript" || /^[A-Z]/.test(owner)));
}

function namesIn(tokens: readonly string[], family: Family): Names {
  const places = outline(tokens);
  const functions = new Set(tokens.filter((_, at) => /^(?:def|fun|func)$/.test(tokens[at - 1] ?? "")));
  const spelled = new Set(tokens.flatMap(namesInString));
  const starting = new Map<number, Local[]>();
  const isVariable = places.map(({ group }, at) => {
    const [name = "", before = "", after = ""] = [tokens[at], tokens[at - 1], tokens[at + 1]];
    if (!isName(name) || isReserved(name) || selects(before) || (before === "->" && family === "typed")) return false;
    const span = declaration(family, tokens, places, at);
    if (span) {
      addTo(starting, span[0], { name, span, uses: 0 });
      return true;
    }
    const owner = tokens[group.start - 1] ?? "";
    if (isKey(family, group, before, after)) {
      // Naming an argument of this file's own function ties down the parameter.
      if (group.opener === "(" && functions.has(owner)) spelled.add(name);
      return false;
    }
    if (isShorthand(family, group, owner, before, after)) spelled.add(name);
    return true;
  });
  return { isVariable, starting, spelled };
}

/** For each token, the innermost local that it names. Counts their uses. */
function bindings(tokens: readonly string[], { isVariable, starting }: Names): (Local | undefined)[] {
  const inScope = new Map<string, Local[]>();
  return tokens.map((token, at) => {
    for (const local of starting.get(at) ?? []) {
      // `a = 1` and then `a = 2` declare one local.
      const isAgain = inScope.get(local.name)?.at(-1)?.span[1] === local.span[1];
      if (!isAgain) addTo(inScope, local.name, local);
    }
    if (!isVariable[at]) return undefined;
    const stack = inScope.get(token) ?? [];
    while ((stack.at(-1)?.span[1] ?? at) < at) stack.pop();
    const local = stack.at(-1);
    if (local) local.uses++;
    return local;
  });
}

export function withLocalsNumbered(tokens: readonly string[], { locals: family }: Language): readonly string[] {
  if (!family) return tokens;
  const names = namesIn(tokens, family);
  const bound = bindings(tokens, names);
  const undeclared = new Set(tokens.filter((_, at) => names.isVariable[at] && !bound[at]));
  const numbers = new Map<Local, number>();
  return tokens.map((token, at) => {
    const local = bound[at];
    // What the top of a file declares and never uses is there for other files.
    const forOthers = local?.uses === 1 && local.span[0] === 0 && local.span[1] >= tokens.length;
    if (!local || forOthers || names.spelled.has(token) || undeclared.has(token)) return token;
    if (!numbers.has(local)) numbers.set(local, numbers.size);
    return `\x03${numbers.get(local)}`;
  });
}
