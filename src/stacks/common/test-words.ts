// The words that tests are made of, in any language. A test and its successor may be in two, so there is one list.
const STRING = /(["'`])((?:\\.|(?!\1).)*)\1/g;
const VALUE = /\b(\d[\w.]*|true|false|null|nil|undefined|None|True|False|\w*Error)\b/g;

export const ASSERTION = /\b(assert\w*|expect|should)\b/;

/** Ways to get past an assertion, or to make it ask less. */
export const ESCAPE = /\b(return|if|try|catch|except|not\w*|ok|\w*(?:Truthy|Defined))\b/;

/** The strings, numbers, constants and kinds of error in `text`. `code` is that text with its strings and comments blanked. */
export function valuesIn(text: string, code: string): string[] {
  const strings = [...text.matchAll(STRING)]
    .filter(({ index, 1: quote }) => code[index] === quote)
    .map(([, , body = ""]) => body.replaceAll("\\", ""));
  // A relative path changes when its test moves.
  return [...strings.filter((it) => !it.startsWith(".")), ...(code.match(VALUE) ?? [])];
}
