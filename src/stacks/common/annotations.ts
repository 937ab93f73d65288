// Finds where types are written in languages that put them after a colon. The code has no comments or strings.
import type { Annotation } from "../stack.ts";

const LONGEST_PARAMETERS = 2000;
const PARAMETER = /^[\s*.]*(?:(?:public|private|protected|readonly)\s+)*(?<name>[\w$]+)\??\s*(?<colon>:)?/;

/** The items of the list that starts at `start`, just inside its bracket, and where that bracket closes. */
function listAt(code: string, start: number): { items: string[]; end: number } {
  const items = [""];
  let depth = 0;
  let end = start;
  for (const [token] of code.slice(start, start + LONGEST_PARAMETERS).matchAll(/[=-]>|[^]/g)) {
    end += token.length;
    if ("([{<".includes(token)) depth++;
    else if (")]}>".includes(token)) depth--;
    if (depth < 0) break;
    if (token === "," && depth === 0) items.push("");
    else items[items.length - 1] += token;
  }
  return { items, end };
}

export interface Declarations {
  /** Matches up to the opening bracket of a function's parameters, with a group `name`. */
  functions: RegExp;
  /** Matches what follows the closing bracket, unless this was a call. Its group `typed` is set for a result type. */
  result: RegExp;
  /** Has the groups `name` and `typed`. */
  variables: RegExp;
}

export function annotationsIn(code: string, { functions, result, variables }: Declarations): Annotation[] {
  const found: Annotation[] = [];
  for (const head of code.matchAll(functions)) {
    const owner = head.groups?.name;
    const { items, end } = listAt(code, head.index + head[0].length);
    const after = result.exec(code.slice(end, end + 100));
    if (!after) continue;
    found.push({ place: `${owner}()`, isTyped: after.groups?.typed !== undefined });
    for (const item of items) {
      const { name, colon } = PARAMETER.exec(item)?.groups ?? {};
      if (name) found.push({ place: `${owner}(${name})`, isTyped: colon !== undefined });
    }
  }
  for (const { groups: { name = "", typed } = {} } of code.matchAll(variables))
    found.push({ place: name, isTyped: typed !== undefined });
  return found;
}
