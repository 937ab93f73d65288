// Tests that the branch never came to, because their file did not load or compile, have no result to be held to.
import { posix } from "node:path";
import { type CheckFailure, resultsOf, testsOf } from "../core/evidence.ts";
import { keyOf, titleOf } from "../core/test-id.ts";
import { some } from "../core/text.ts";
import { hasInlineTests, isCode } from "../stacks/files.ts";
import { inlineTestNames, raisedSkips, runsEveryInlineTest } from "../stacks/source.ts";
import type { Comparison } from "./comparison.ts";
import { changesSince, type Difference } from "./edits.ts";
import { type Case, pathOf } from "./lab.ts";
import { rolesOf } from "./roles.ts";

/** Such a test may be skipped by its own file, but not once the product has gained a way to raise a skip. */
async function raisedSkip(at: Case, { ofFrozen, evidence }: Comparison): Promise<string | undefined> {
  const known = ofFrozen && resultsOf(ofFrozen);
  const ids = evidence.skipped.map(keyOf).filter((id) => known && !known.has(id));
  if (ids.length === 0) return undefined;
  const edits = await changesSince(at, at.grounds.start.tree);
  const product = await at.lab.texts(edits.filter(({ role, path }) => role === "product" && isCode(path)));
  const raiser = product.find(({ path, old = "", now = "" }) => raisedSkips(path, now) > raisedSkips(path, old));
  return raiser && `${raiser.path} may not raise a skip. These tests must run: ${some(ids)}`;
}

/** Tests inside a source file can be cut off from outside their own text, so those of code that did not compile are held by name. */
async function cutOff(
  { lab, grounds }: Case,
  { frozen, edits }: Difference,
  { check, ofFrozen, evidence }: Comparison,
): Promise<string | undefined> {
  if (!ofFrozen || evidence.status !== "passed" || !runsEveryInlineTest(check.run) || resultsOf(ofFrozen).size > 0)
    return undefined;
  const faulted = ofFrozen.failures.map(({ file }) => pathOf(grounds, file));
  const beside = edits
    .map(({ path }) => path)
    .filter((path) => faulted.some((it) => posix.dirname(it) === posix.dirname(path)));
  const roles = rolesOf(grounds.protection);
  const paths = [...new Set([...faulted, ...beside])].filter(
    (path) => hasInlineTests(path) && roles(path, false) !== "unprotected",
  );
  const texts = await lab.read(frozen, paths);
  const ran = new Set(testsOf(evidence).map(titleOf));
  const missing = paths
    .flatMap((path, index) => inlineTestNames(path, texts[index] ?? ""))
    .filter((name) => !ran.has(name));
  return missing.length > 0 ? `These tests did not run, and they must: ${some(missing)}` : undefined;
}

export async function unreachedTests(
  at: Case,
  difference: Difference,
  comparison: Comparison,
): Promise<CheckFailure[]> {
  const message = (await raisedSkip(at, comparison)) ?? (await cutOff(at, difference, comparison));
  return message ? [{ check: comparison.check.name, id: "(unreached tests)", kind: "check", message }] : [];
}
