// Replaces each local's name with a number. It reads brackets and a few keywords, not grammars, and errs one way:
// a name that is anywhere used without a declaration in sight keeps its spelling throughout the file.
import type { Language } from "./languages.ts";
import { CLOSERS, INDENT, isName, OPENERS } from "./tokens.ts";

const oneOf = (words: string): ((token?: string) => boolean) => {
  const set = new Set<string | undefined>(words.split(/\s+/));
  return (token) => set.has(token);
};
const PRIMITIVES = "int long short char float double bool boolean byte string void auto unsigned signed var final";
const isPrimitive = oneOf(PRIMITIVES);
const isReserved = oneOf(`${PRIMITIVES} number any unknown never undefined null nil true false this self super const let
  mut ref in of if for while switch return new await async yield typeof case default else func function map chan struct`);
const declares = oneOf("const let var val mut");
const startsFunction = oneOf("function def fn func fun lambda");
const startsType = oneOf("class struct interface enum union object impl trait record namespace extension");
const isPublic = oneOf("export pub public declare extern import from global nonlocal");
const selects = oneOf(". ?. :: @ #");
const startsParameter = oneOf("( , * ** ... mut");
const endsParameter = oneOf(", ) : = ?");
const endsDeclarator = oneOf("= ; , ) : [");

/** A pair of brackets, an indented block or the file. */
interface Group {
  opener: string;
  start: number;
  end: number;
  parent?: Group;
  /** Where the statement that is being read began, and what it has said so far. */
  statement: number;
  said?: "function" | "type" | "list";
  /** What the statement around it had said when it opened. */
  of?: Group["said"];
  /** Where an assigned variable lives: from the start of a function's statement to the end of its body. */
  home: { start: number; body?: Group };
}

interface Place {
  group: Group;
  statement: number;
  /** Whether it stands in a list of names, as after `for` or `lambda`. */
  listed: boolean;
}

function placesOf(tokens: readonly string[]): Place[] {
  let group: Group = { opener: "", start: 0, end: tokens.length, statement: 0, home: { start: 0 } };
  let listed = false;
  return tokens.map((token, at) => {
    const previous = tokens[at - 1];
    const inList = listed && (isName(token) ? !isName(previous) || declares(previous) : /^[,([*]$/.test(token));
    listed = inList || previous === "for" || previous === "lambda" || declares(previous);
    const place = { group, statement: group.statement, listed };
    if (OPENERS.has(token)) {
      const { said: of, statement, home } = group;
      group = { opener: token, start: at, end: tokens.length, parent: group, statement: at + 1, of, home };
      if (of === "function" && token === INDENT) group.home = { start: statement, body: group };
    } else if (CLOSERS.has(token) && group.parent) {
      const { opener } = Object.assign(group, { end: at });
      group = group.parent;
      if (opener === "{" || opener === INDENT) Object.assign(group, { statement: at + 1, said: undefined });
    } else if (token === ";") Object.assign(group, { statement: at + 1, said: undefined });
    else if (startsFunction(token) && token !== "lambda" && !selects(previous)) group.said = "function";
    else if (startsType(token) && isName(tokens[at + 1])) group.said ??= "type";
    return place;
  });
}

/** For each token, where its statement ends, counting a block that follows as part of it. */
function reachesOf(tokens: readonly string[], places: readonly Place[]): number[] {
  const reaches = tokens.map((_, at) => at);
  for (let at = tokens.length - 2; at >= 0; at--) {
    const token = tokens[at] ?? "";
    const next = OPENERS.has(token) ? (places[at + 1]?.group.end ?? at) : at;
    if (token === "{" || token === INDENT) reaches[at] = next;
    else if (token !== ";" && !CLOSERS.has(token)) reaches[at] = reaches[next + 1] ?? tokens.length;
  }
  return reaches;
}

type Span = readonly [start: number, end: number];

/** The tokens over which the name at `at` is a local, if it is declared there. */
function declaration(
  tokens: readonly string[],
  style: Language["locals"],
  at: number,
  place: Place,
  reaches: number[],
): Span | undefined {
  const { group, statement, listed } = place;
  const [name = "", before = "", after = "", head] = [tokens[at], tokens[at - 1], tokens[at + 1], tokens[statement]];
  const [owner, follower] = [tokens[group.start - 1], tokens[group.end + 1]];
  const round = group.opener === "(";
  const reach = (from: number): Span => [from, reaches[from] ?? from];
  const within = (outer: Group): Span => (outer.opener === "(" ? reach(outer.start) : [outer.start, outer.end]);
  const home: Span = [group.home.start, group.home.body?.end ?? tokens.length];
  const lowerCase = /^[a-z_$]/.test(name);
  const method = isName(owner) && !isReserved(owner) && /^(?:\{|throws|const)$/.test(follower ?? "");
  const member = group.parent?.opener === "{" && group.parent.of === "type" && tokens[group.start - 2] !== "=";

  if (lowerCase && after === (style === "typed" ? "->" : "=>") && style !== "keyword" && before !== ":")
    return reach(at);
  if (
    round &&
    lowerCase &&
    style !== "typed" &&
    startsParameter(before) &&
    (before === "(" || !/^[\w)\]]/.test(tokens[at - 2] ?? "") || before === ",")
  ) {
    const arrow = follower === "=>" || (follower === ":" && /^(?:=|async|\()$/.test(owner ?? ""));
    const parameters =
      group.of === "function" || (style === "javascript" && (arrow || method || (member && follower === ":")));
    if (parameters && style === "assigned")
      return tokens[group.end + 1] === ";"
        ? home
        : [group.parent?.start === 0 || group.parent ? group.start : 0, reach(group.start)[1]];
    if (parameters && (style === "go" ? after !== "." && after !== ")" && before !== "*" : endsParameter(after)))
      return reach(group.start);
  }
  if ((isPublic(head) && !round) || (group.of === "type" && group.opener !== "[" && style !== "typed"))
    return undefined;
  if (style === "assigned") {
    if (listed) return group.opener === INDENT || !group.parent ? home : [group.start, group.end];
    const target = (at === statement || (before === "," && at === statement + 2)) && !round && group.opener !== "[";
    const assigned =
      after === "=" ||
      (after === "," && tokens[at + 3] === "=") ||
      (after === ":" && group.opener === INDENT && tokens[at + 3] === "=");
    const helper = before === "def" && (name.startsWith("_") || group.home.body);
    return (lowerCase && target && assigned) || before === "as" || after === ":=" || helper ? home : undefined;
  }
  if (!group.parent && style !== "javascript") return undefined;
  if (style === "typed") {
    const type = (token = ""): boolean => isPrimitive(token) || /^[A-Z]\w*$|_t$/.test(token);
    const derived =
      /^[*&>\]]$/.test(before) && (after === "=" || (round && method)) && /^[\w[]/.test(tokens[at - 2] ?? "");
    const field = !round && group.of === "type" && head !== "struct";
    return lowerCase && !field && endsDeclarator(after) && (type(before) || derived) ? within(group) : undefined;
  }
  if (style === "go" && (after === ":=" || (after === "," && tokens[at + 3] === ":="))) return within(group);
  if (before === "function" || (before === "," && declares(head) && after === "=" && !round)) return within(group);
  if (
    !listed ||
    (!lowerCase && style !== "javascript") ||
    (style === "go" && !declares(before)) ||
    /^(?:\(|\.|::)$/.test(after)
  )
    return undefined;
  return within(
    declares(before) || before === "for" || !group.parent || owner === "for"
      ? group
      : group.opener === "{"
        ? group
        : group.parent,
  );
}

export function withLocalsNumbered(tokens: readonly string[], { locals: style }: Language): readonly string[] {
  if (!style) return tokens;
  const places = placesOf(tokens);
  const reaches = reachesOf(tokens, places);
  const spelled = new Set<string>();
  const starting = new Map<number, { name: string; end: number }[]>();
  const uses = new Set<number>();

  places.forEach((place, at) => {
    const [name = "", before = "", after = ""] = [tokens[at], tokens[at - 1], tokens[at + 1]];
    // A name inside a string may be interpolated there.
    if (/^['"`]/.test(name))
      for (const [, word = ""] of name.matchAll(/(?:\{|\$|\\\(|^'#.{0,99}?\b(?=\w+$))(\w+)/g)) spelled.add(word);
    if (!isName(name) || isReserved(name) || selects(before) || (before === "->" && style === "typed")) return;
    const span = declaration(tokens, style, at, place, reaches);
    const entry = /^[{,(;]$/.test(before) && !span;
    const braced = place.group.opener === "{" && style !== "assigned";
    const label =
      after === (style === "assigned" && place.group.opener === "(" ? "=" : ":") &&
      (style !== "assigned" || after === "=");
    if (entry && label) return;
    if (
      braced &&
      /^[{,]$/.test(before) &&
      (after === "," || (after === "}" && (style === "javascript" || before === ","))) &&
      !span
    )
      spelled.add(name);
    uses.add(at);
    if (span) {
      const list = starting.get(span[0]) ?? [];
      starting.set(span[0], list);
      list.push({ name, end: span[1] });
    }
  });

  const open = new Map<string, { end: number; uses: number; top: boolean }[]>();
  const bound = tokens.map((token, at) => {
    for (const { name, end } of starting.get(at) ?? []) {
      const stack = open.get(name) ?? [];
      open.set(name, stack);
      if (stack.at(-1)?.end !== end) stack.push({ end, uses: 0, top: at === 0 && end === tokens.length });
    }
    if (!uses.has(at)) return undefined;
    const stack = open.get(token) ?? [];
    while ((stack.at(-1)?.end ?? at) < at) stack.pop();
    const local = stack.at(-1);
    if (local) local.uses++;
    else spelled.add(token);
    return local;
  });

  const numbers = new Map<object, number>();
  return tokens.map((token, at) => {
    const local = bound[at];
    // What the top of a file declares and never uses is there for other files.
    if (!local || spelled.has(token) || (local.top && local.uses === 1)) return token;
    if (!numbers.has(local)) numbers.set(local, numbers.size);
    return `\x03${numbers.get(local)}`;
  });
}
