/** Matches what any of the patterns does, and nothing if there are none. Their flags are dropped. */
export function anyOf(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => `(?:${source})`).join("|") || "(?!)");
}

/** Matches a path that ends in one of these names, in whichever folder. */
export function named(...names: RegExp[]): RegExp {
  return new RegExp(`(?:^|/)(?:${anyOf(...names).source})$`);
}

/** The patterns one after the other. */
export function inTurn(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => `(?:${source})`).join(""));
}

export function countOf(pattern: RegExp, text: string): number {
  return text.match(new RegExp(pattern, "g"))?.length ?? 0;
}
