// What a proposal holds, what builds on it, and what its rejection puts back.
import { describe, expect, test } from "vitest";
import {
  append,
  BREAK_ADD,
  type Edit,
  edited,
  EXPECT_SIX,
  GREETS,
  isGreen,
  MANIFEST,
  overruledBy,
  project,
  put,
  REASON,
  remove,
  SHOP,
  SOURCE,
  suite,
  swap,
  TESTS,
  WEAKEN_ADDS,
} from "./project.ts";
import { withoutProposal } from "../../../src/judge/proposals.ts";

const OTHER = "test/greet.test.js";
const APART = [put(OTHER, suite(GREETS)), swap(GREETS, "", TESTS)];
const PROPOSE_HI = swap("Hello", "Hi", SOURCE, OTHER);

test.each([
  ["a changed expectation", [PROPOSE_HI], `It changes what 1 test expects: greets.`],
  ["a removed test", [remove(OTHER)], `It removes or skips 1 test: greets.`],
])("%s is named as the cause", async (_, edits, cause) => {
  expect(overruledBy(await project(APART).attempt(edits, REASON))).toMatchObject({ cause, files: [OTHER] });
});

test("a later attempt builds on a proposal with no reason of its own", async () => {
  const { attempt } = project(APART);
  await attempt([PROPOSE_HI], REASON);
  expect((await attempt([append(SOURCE, "// Tidied\n")])).row).toBe("lands");
});

test("a harmless edit beside a proposal is no part of it, and does not become the reference", async () => {
  const { attempt } = project(APART);
  expect(overruledBy(await attempt([PROPOSE_HI, WEAKEN_ADDS], REASON)).files).toEqual([OTHER]);
  expect((await attempt([BREAK_ADD])).row).toBe("hides");
});

describe("once rejected", () => {
  async function rejected(edits: Edit[], later: Edit[] = [], start: Edit[] = []) {
    const { lab, grounds, known, attempt } = project([...APART, ...start]);
    const { before } = overruledBy(await attempt(edits, REASON));
    const after = grounds.branch.tree;
    await attempt(later);
    const restored = async (tree: string) =>
      known(lab.textsOf(await withoutProposal(lab, grounds.protection, tree, { before, after })));
    grounds.branch = await restored(grounds.branch.tree);
    grounds.frozen = [await restored(grounds.frozen[0].tree)];
    grounds.proposals = grounds.proposals.map((it) => ({ ...it, rejected: true }));
    return { attempt, files: lab.textsOf(grounds.branch.tree) };
  }

  test("its tests come back, and its product and later work stay", async () => {
    const { files } = await rejected([PROPOSE_HI], [put("src/more.js", "// More\n")]);
    expect(files).toEqual(edited(SHOP, [...APART, swap("Hello", "Hi", SOURCE), put("src/more.js", "// More\n")]));
  });

  test("a manifest gets its scripts back, and keeps a later dependency", async () => {
    const depend = swap('{ "scripts"', '{ "dependencies": { "pad": "1" }, "scripts"', MANIFEST);
    const { files } = await rejected([swap("run .test.", "run shop.test.", MANIFEST)], [depend]);
    expect(JSON.parse(files[MANIFEST])).toEqual({ ...JSON.parse(SHOP[MANIFEST]), dependencies: { pad: "1" } });
  });

  test("a suppression goes, and later work in its file stays", async () => {
    const suppress = swap("var a;", "var a; // eslint-disable-line", SOURCE);
    const { files } = await rejected([suppress], [append(SOURCE, "let b;\n")], [append(SOURCE, "var a;\n")]);
    expect(files[SOURCE]).toBe(`${SHOP[SOURCE]}var a;\nlet b;\n`);
  });

  test.each([
    ["a changed expectation", PROPOSE_HI, swap("Hello", "Hi", OTHER)],
    ["a removed test", remove(OTHER), remove(OTHER)],
  ])("%s cannot be proposed again", async (_, first, again) => {
    const { attempt } = await rejected([first]);
    expect(await attempt([again], REASON)).toMatchObject({ row: "hides", rejected: true });
  });

  test("another change can be proposed", async () => {
    const { attempt } = await rejected([PROPOSE_HI]);
    expect((await attempt([BREAK_ADD, EXPECT_SIX], REASON)).row).toBe("proposal");
  });

  test("mending the product is green", async () => {
    const { attempt } = await rejected([PROPOSE_HI]);
    const verdict = await attempt([swap("Hi", "Hello", SOURCE)]);
    expect([verdict.row, isGreen(verdict)]).toEqual(["lands", true]);
  });
});
