import type { XmlElement } from "@rgrove/parse-xml";
import { anyStack } from "../../stacks/list.ts";
import type { Result } from "../../stacks/report.ts";
import { elementsOf, rootOf } from "./xml.ts";

const SET_UP = anyStack(({ output }) => output?.junit?.setUp);
const NOT_STARTED = anyStack(({ output }) => output?.junit?.notStarted);
const EMPTY_MESSAGE = anyStack(({ output }) => output?.junit?.emptyMessage);
const EMPTY_CLASS = anyStack(({ output }) => output?.junit?.emptyClass);
const UNLOADED_FILE = anyStack(({ output }) => output?.junit?.unloadedFile);

const isProblem = ({ name, attributes }: XmlElement): boolean =>
  name === "failure" || name === "error" || (name === "skipped" && NOT_STARTED.test(attributes.message ?? ""));

/** Widest first. A class name usually says all that a single suite's does. */
function namesOf(name: string, classname: string, suites: readonly string[]): string[] {
  const saysAll = classname !== "" && !EMPTY_CLASS.test(classname) && classname !== name && suites.length < 2;
  return [...new Set([...(saysAll ? [] : suites), classname, name])].filter(Boolean);
}

function resultOf(testcase: XmlElement, suites: string[], suiteFile: string | undefined): Result {
  const { name = "", classname = "", file = suiteFile, line, status = "" } = testcase.attributes;
  const children = elementsOf(testcase);
  const problems = children.filter(isProblem);
  const names = namesOf(name, classname, suites).filter((part) => part !== file);
  const [problem] = problems;
  if (!problem) {
    const isSkipped = /^(disabled|skipped|notrun)$/.test(status) || children.some((child) => child.name === "skipped");
    return { status: isSkipped ? "skipped" : "passed", file, names };
  }
  const { message } = problem.attributes;
  const printed = children.filter((child) => child.name.startsWith("system-")).map(({ text }) => text.trim());
  // Where a test is a whole program, what it printed is all that is known.
  const detail = problems.map((one) => one.text.trim() || printed.join("\n") || one.attributes.message).join("\n");
  const failure = { status: "failed", file, names, message, detail, line: Number(line) || undefined } as const;
  if (name === classname && UNLOADED_FILE.test(name)) return { ...failure, kind: "load", file: name, names: [] };
  const isSetUp = name === "" || [name, classname, message ?? ""].some((text) => SET_UP.test(text));
  if (!isSetUp) return failure;
  // This entry is gone once it is mended, which a test must never be. Without a file, nothing ties it to its tests.
  const cause = EMPTY_MESSAGE.test(message ?? "") ? { ...failure, message: undefined } : failure;
  return file ? { ...cause, kind: "load" } : { ...cause, kind: "finding", blocking: true };
}

/** Each `testcase` counts once, at any depth. The totals in headers are often wrong, and are not read. */
export function readJunit(text: string): Result[] {
  const root = rootOf(text);
  const results: Result[] = [];
  let isJunit = false;
  const visit = (element: XmlElement, suites: string[], file: string | undefined): void => {
    isJunit ||= /^test(suites?|case)$/.test(element.name);
    if (element.name === "testcase") results.push(resultOf(element, suites, file));
    const { name, file: own = file } = element.attributes;
    const within = element.name !== "testsuites" && name ? [...suites, name] : suites;
    for (const child of elementsOf(element)) visit(child, within, own);
  };
  if (root) visit(root, [], undefined);
  if (!isJunit) throw new Error(`its root is <${root?.name}>, where JUnit XML has <testsuites> or <testsuite>`);
  return results;
}
