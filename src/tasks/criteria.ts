// Which words of a Markdown plan ask for work, and which only say how to know that work is finished.

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join("|"), "i");

const NUMBERED = /^\P{L}*(?:task|step|phase|stage|story|user story) \d[\w.]*\P{L}*/iu;
const TASK_HEADING =
  /^[^\p{L}\d]*(?:(?:[Tt]ask|TASK|[Ss]tep|[Ss]tory|User [Ss]tory) #?[A-Z]?\d|[A-Z]{1,8}-\d|T\d|\d+\.\d)/u;
const CRITERIA = anyOf(
  /^(?:verify )?(?:acceptance|success|exit|completion|done|verification|validation) criteria(?: for .+)?$/,
  /^(?:acceptance|definition of done|dod|done when)$/,
);
const VERIFICATION =
  /^(?:(?:final|manual|automated) )?(?:(?:verification|verify)(?: steps| checklist| plan)?|validation checklist|final checklist)$/i;
const BUILDS = /^(?:add|implement|create|write|refactor|fix|remove|delete|replace|update|migrate|send|store|set up)\b/i;

/** What a project runs to learn whether it is sound. */
const CHECKS = String.raw`(?:tests?|test suite|suite|specs|lint(?:ers?|ing)?|type[ -]?check(?:s|ing|er)?|checks|ci|pytest|vitest|jest|tsc|mypy|ruff|eslint|clippy|vet|validation|verification)`;
const RUNS_CHECKS = new RegExp(
  String.raw`^(?:re-?)?run (?:(?!(?:the )?migrations?\b|and |to |on |for |in |with )\S+ ){0,3}?${CHECKS}(?=$|[,.:;)]| (?:[-–—(./&]|(?:and|to|again|with|for|before|after|locally|from|must|which|suite|one)\b))`,
  "i",
);
const CHECKS_PASS = new RegExp(
  String.raw`^(?:checkpoint\W+|final checkpoint\W+)?(?:(?:ensure|make sure) )?(?:(?!(?:make|get|fix|add|write|so|when|if) (?!test |lint ))\S+ ){0,4}?(?:${CHECKS}|build) (?:still |must |should |all |is |are )?(?:pass(?:es|ing)?|succeeds?|green|clean)\b`,
  "i",
);
/** Below a task's box or heading these are about that task. Elsewhere they may be work of their own. */
const LOOKS = anyOf(
  /^(?:(?:manually|visually) )?(?:verify|confirm|double-check)\b/,
  /^(?:re-?)?run (?!.*\bmigrat).*(?:\bto (?:verify|confirm)\b|\bmust (?:pass|compile|stay green)\b)/,
  /^(?:re-?)?run (?:the )?(?:formatters?\b|(?:\S+ ){0,2}(?:\S*[-_])?(?:test|lint|fmt|build)(?:\.sh)?(?: |$))/,
);
/** "Verify that it exits" and "verify the export works" state a fact. "Verify e-mail addresses" is a feature. */
const STATES_FACT = anyOf(
  /^(?:(?:manually|visually) )?(?:verify|confirm|check) that\b/,
  /^(?:(?:manually|visually) )?(?:verify|confirm):? (?:all|no|in (?:the |a )?browser)\b/,
  /^(?:(?:manually|visually) )?(?:verify|confirm)\b(?:[^.;:(]|\.\S)*\b(?:works?|pass(?:es)?|fails?|succeeds?|is|are|still|runs?|builds|compiles|returns|shows|matches|reflects|correctly)\b/,
);
const WRITES_TESTS =
  /^(?:write|add|update|create|extend) (?:(?!to |for |in |the \S+ (?:to|for) )\S+ ){0,3}?(?:tests|test cases?|test(?=:| for| that|$))(?!\S*\w)/i;

const bareTitle = (title: string): string =>
  title
    .slice(0, 200)
    .replaceAll(/\s+/g, " ")
    .replace(NUMBERED, "")
    .replace(/\([^()]*\)\P{L}*$/u, "")
    .replaceAll(/^\P{L}+|\P{L}+$/gu, "");

/** The words without Markdown's marks, or tags such as "[P] [US1]" and "Step 2:" before them. */
const bareWords = (title: string): string =>
  title
    .slice(0, 300)
    .replaceAll(/\s+/g, " ")
    .replaceAll(/[*`]/g, "")
    .replace(/^(?:\[\w+\]|step \d+|\P{L})+/iu, "");

export function isCriteriaTitle(title: string): boolean {
  return CRITERIA.test(bareTitle(title)) || VERIFICATION.test(bareTitle(title));
}

/** Below "Verification", "Add a page for the code" is work: the heading may name a feature. */
export function isCriterionUnder(heading: string, words: string): boolean {
  const title = bareTitle(heading);
  return CRITERIA.test(title) || (VERIFICATION.test(title) && !BUILDS.test(bareWords(words)));
}

/** "Task 2: Save notes", "US-3 Log in" or "1.2 Parser". */
export function isTaskHeading(title: string): boolean {
  return TASK_HEADING.test(title);
}

/** "Phase 5: Verification" has its place among the others. */
export function isNumbered(title: string): boolean {
  return NUMBERED.test(title);
}

/** `inTask`: the box lies below a task's box or heading, where "verify" is about that task whatever follows. */
export function verifies(words: string, inTask: boolean): boolean {
  const bare = bareWords(words);
  return [RUNS_CHECKS, CHECKS_PASS, STATES_FACT].some((it) => it.test(bare)) || (inTask && LOOKS.test(bare));
}

export function writesTests(words: string): boolean {
  return WRITES_TESTS.test(bareWords(words));
}

/** "write tests for half()" and "add half() to math.js" name the same function. */
export function nameSameCode(words: string, others: string): boolean {
  const names = (text: string): string[] => text.slice(0, 300).match(/\w+(?=\(\))|(?<=`)\w+(?=`)/g) ?? [];
  return names(words).some((name) => names(others).includes(name));
}
