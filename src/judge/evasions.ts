// Tests that the baseline never came to, because their file did not load or compile, have no result to be held to.
import { posix } from "node:path";
import { byName, type CheckEvidence, type Evidence } from "../core/evidence.ts";
import { some } from "../core/text.ts";
import { EVADED, resultsOf, withFailures } from "../core/verdict.ts";
import type { Run } from "../run/run.ts";
import { LARGEST_SOURCE, rolesIn } from "./tampering.ts";

const RAISES_SKIP =
  /\b(pytest|outcomes)\b.*\b(skip|xfail|importorskip|Skipped)\b|\b[sS]kipTest\b|\b(t|tb|this|ctx|context)\.[sS]kip(f|Now)?\(/g;
const EVERY_RUST_TEST = /\bcargo test( (-q|--(workspace|all\S*|no-fail-fast|quiet|release|offline|locked)))* *($|&&)/;

/** Such a test may be skipped by its own file, but not once the code under test has gained a way to raise a skip. */
async function raisedSkip(
  run: Run,
  tree: string,
  before: CheckEvidence,
  { skipped }: CheckEvidence,
): Promise<string | undefined> {
  const known = skipped.length > 0 ? resultsOf(before) : undefined;
  const ids = skipped.filter((id) => !known?.has(id));
  if (ids.length === 0) return undefined;
  const roles = rolesIn(run);
  const sources = (await run.repo.changes(run.state.frozen.tree, tree)).filter(
    (it) => /\.(py|go|[cm]?[jt]sx?)$/.test(it.path) && roles(it.path, !it.before) === "source",
  );
  const count = (text = ""): number => text.match(RAISES_SKIP)?.length ?? 0;
  const raiser = (await run.repo.texts(sources, LARGEST_SOURCE)).find(({ old, now }) => count(now) > count(old));
  return raiser && `${raiser.path} may not raise a skip. These tests must run: ${some(ids)}`;
}

/** Rust's tests can be cut off from outside their own text, so those of a crate that did not compile are held by name. */
async function cutOff(
  run: Run,
  tree: string,
  before: CheckEvidence,
  after: CheckEvidence,
): Promise<string | undefined> {
  const { repo, state } = run;
  const line = state.checks.find(({ name }) => name === after.name)?.run ?? "";
  if (after.status !== "passed" || !EVERY_RUST_TEST.test(line) || resultsOf(before).size > 0) return undefined;
  const faulted = before.failures.map(({ file = "" }) => posix.join(state.settings.folder, file));
  const changed = (await repo.changes(state.frozen.tree, tree)).map(({ path }) => path);
  const roles = rolesIn(run);
  const beside = changed.filter((path) => faulted.some((it) => posix.dirname(it) === posix.dirname(path)));
  const paths = [...new Set([...faulted, ...beside])].filter(
    (path) => path.endsWith(".rs") && roles(path, false) !== "unprotected",
  );
  const texts = await repo.read(
    paths.map((path) => `${state.frozen.tree}:${path}`),
    LARGEST_SOURCE,
  );
  const ran = new Set([...resultsOf(after).keys()].map((id) => /\w*$/.exec(id)?.[0]));
  const missing = texts
    .flatMap((text = "") =>
      /cfg\((?!test\))|\/\*/.test(text)
        ? []
        : Array.from(text.matchAll(/^[ \t]*#\[test\]\s*fn (\w+)/gm), ([, name = ""]) => name),
    )
    .filter((name) => !ran.has(name));
  return missing.length > 0 ? `These tests did not run, and they must: ${some(missing)}` : undefined;
}

/** The evidence about a tree, with a failure for each check whose tests the code keeps from running. */
export async function withEvasions(run: Run, tree: string, evidence: Evidence): Promise<Evidence> {
  const baseline = byName(run.evidence.of(run.state.frozen.measurement));
  const held = async (after: CheckEvidence): Promise<CheckEvidence> => {
    const before = baseline.get(after.name);
    const message =
      before && ((await raisedSkip(run, tree, before, after)) ?? (await cutOff(run, tree, before, after)));
    return message ? withFailures(after, [...after.failures, { id: EVADED, kind: "check", message }]) : after;
  };
  return Promise.all(evidence.map(held));
}
