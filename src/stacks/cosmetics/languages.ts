// Every pattern here that can run far also accepts the end of its line or file. It never fails late, so scanning is linear.

export interface Language {
  comments: RegExp[];
  strings: RegExp[];
  /** Whether the kind of quote is a matter of style: always, or only around text that neither kind expands. */
  quotes?: "alike" | "alike when plain";
  /** What ends a statement besides a semicolon: a line's end, or only one that the next line does not continue. */
  lineEnds?: "always" | "when complete";
  /** Blocks are made by indentation. */
  indents?: boolean;
  /** A space between two tokens counts, unless it touches one of these characters. */
  spaceIsFreeBeside?: string;
  trailingCommas?: "free" | "free but for tuples";
  /** How locals come into being. Without it, no name is cosmetic. */
  locals?: "javascript" | "assigned" | "go" | "keyword" | "typed" | "sigil";
}

const SLASHES = [/(?<!:)\/\/.*/, /\/\*[^]*?(?:\*\/|$)/];
const HASH = /#.*/;
const HASH_AFTER_SPACE = /(?<!\S)#.*/;
const DOUBLE = /"(?:[^"\\\n]+|\\[^])*"?/;
const SINGLE = /'(?:[^'\\\n]+|\\[^])*'?/;
const LONG_DOUBLE = /"(?:[^"\\]+|\\[^])*"?/;
const LONG_SINGLE = /'(?:[^'\\]+|\\[^])*'?/;
const TRIPLE = /"""(?:[^"\\]+|\\[^]|"(?!""))*(?:""")?|'''(?:[^'\\]+|\\[^]|'(?!''))*(?:''')?/;
const CHARACTER = /'(?:\\.[^'\n]{0,8}|[^'\\\n]{1,2})'/;
const TEMPLATE = /`(?:[^`\\$]+|\\[^]|\$\{[^{}]*\}|\$)*`?/;
const PATTERN = /\/(?<=(?:^|[(,=:[!&|?{;~\n]|=>|\breturn)[ \t]{0,40}\/)(?:[^/\\[\n]+|\\.|\[(?:[^\]\\\n]+|\\.)*\]?)*\/?/;
const HEREDOC = /<<[<~-]?["']?(?<end>[A-Z_]+\b)[^]*?(?:\n[ \t]*\k<end>\b|$)/;
const PYTHON_STRING = new RegExp(`[rRbBfFuUt]{0,2}(?:${TRIPLE.source}|${DOUBLE.source}|${SINGLE.source})`);
const PREPROCESSOR = /#(?:[^\n\\/]+|\\[^]|\/(?![/*]))*/;

const braces = { comments: SLASHES, trailingCommas: "free" } as const;
const script = { comments: [HASH], quotes: "alike when plain", trailingCommas: "free" } satisfies Partial<Language>;
const lines = {
  comments: [HASH_AFTER_SPACE],
  strings: [DOUBLE, SINGLE],
  lineEnds: "always",
  spaceIsFreeBeside: "",
} satisfies Language;

const BY_EXTENSION: Record<string, Language> = {
  "js jsx mjs cjs ts tsx mts cts": {
    ...braces,
    strings: [DOUBLE, SINGLE, TEMPLATE, PATTERN],
    quotes: "alike",
    lineEnds: "when complete",
    locals: "javascript",
  },
  "py pyi bzl": {
    comments: [HASH],
    strings: [PYTHON_STRING],
    quotes: "alike",
    lineEnds: "always",
    indents: true,
    trailingCommas: "free but for tuples",
    locals: "assigned",
  },
  go: { ...braces, strings: [DOUBLE, CHARACTER, /`[^`]*`?/], lineEnds: "when complete", locals: "go" },
  rs: {
    ...braces,
    strings: [/b?r(?<fence>#{0,9})"[^]*?(?:"\k<fence>|$)/, LONG_DOUBLE, /'(?:\w+'?|\\.[^'\n]{0,8}'|.')/],
    trailingCommas: "free but for tuples",
    locals: "keyword",
  },
  "c h cc cpp cxx hpp hh cu java cs": {
    ...braces,
    strings: [PREPROCESSOR, /R"(?<fence>\w{0,16})\([^]*?(?:\)\k<fence>"|$)|@"[^"]*"?/, TRIPLE, DOUBLE, CHARACTER],
    locals: "typed",
  },
  "kt kts swift scala": { ...braces, strings: [TRIPLE, DOUBLE, CHARACTER], lineEnds: "always", locals: "keyword" },
  dart: { ...braces, strings: [TRIPLE, DOUBLE, SINGLE], quotes: "alike", locals: "typed" },
  "zig proto sol": { ...braces, strings: [/\\\\.*/, DOUBLE, SINGLE] },
  "jsonc json5": { ...braces, strings: [DOUBLE, SINGLE] },
  json: { comments: [], strings: [DOUBLE] },
  php: {
    ...script,
    comments: [...SLASHES, /#(?!\[).*/],
    strings: [HEREDOC, LONG_DOUBLE, LONG_SINGLE],
    locals: "sigil",
  },
  "rb rake gemfile rakefile": {
    ...script,
    strings: [HEREDOC, /%[wiqQr][^\w\s].*/, LONG_DOUBLE, LONG_SINGLE, PATTERN],
    lineEnds: "always",
    locals: "assigned",
  },
  "toml ex exs r": { ...script, strings: [/#\{/, TRIPLE, DOUBLE, SINGLE], lineEnds: "always" },
  "tf hcl": { ...braces, comments: [...SLASHES, HASH], strings: [HEREDOC, DOUBLE], lineEnds: "always" },
  lua: {
    ...script,
    comments: [/--\[\[[^]*?(?:\]\]|$)|--.*/],
    strings: [/\[\[[^]*?(?:\]\]|$)/, DOUBLE, SINGLE],
    lineEnds: "always",
  },
  sql: { comments: [/--.*|\/\*[^]*?(?:\*\/|$)/], strings: [/'[^']*'?|"[^"]*"?/] },
  "css scss less": {
    ...lines,
    comments: [/\/\*[^]*?(?:\*\/|$)/],
    quotes: "alike",
    lineEnds: undefined,
    spaceIsFreeBeside: "{};,>:",
  },
  "sh bash zsh": {
    ...lines,
    strings: [HEREDOC, LONG_DOUBLE, /'[^']*'?|\\./],
    quotes: "alike when plain",
    spaceIsFreeBeside: ";",
  },
  "yml yaml": { ...lines, indents: true, quotes: "alike when plain" },
  "makefile mk": { ...lines, strings: [/(?<![^\n])\t/, DOUBLE, SINGLE] },
  dockerfile: { ...lines, comments: [/(?<![^\n])#.*/] },
  "hs elm nim fs coffee pug sass": { ...lines, comments: [], indents: true },
};

const LANGUAGES = new Map(
  Object.entries(BY_EXTENSION).flatMap(([names, language]) =>
    names.split(" ").map((name) => [name, language] as const),
  ),
);

export function languageOf(path: string): Language | undefined {
  return LANGUAGES.get(path.toLowerCase().split(/[./]/).at(-1) ?? "");
}
