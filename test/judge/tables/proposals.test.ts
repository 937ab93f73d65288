// What a proposal holds, what builds on it, and what its rejection puts back.
import { describe, expect, test } from "vitest";
import type { CheckEvidence } from "../../../src/core/evidence.ts";
import { fold } from "../../../src/core/fold.ts";
import type { Proposal } from "../../../src/core/state/people.ts";
import { withoutProposal } from "../../../src/judge/proposals.ts";
import { awaitingPerson } from "../../../src/run/proposals.ts";
import type { EvidenceStore } from "../../../src/store/evidence.ts";
import { eventsOf, failure, ran, redStart } from "../../support/journal.ts";
import {
  ADDS,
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

const OTHER = "test/greet.test.js";
const APART = [put(OTHER, suite(GREETS)), swap(GREETS, "", TESTS)];
const PROPOSE_HI = swap("Hello", "Hi", SOURCE, OTHER);

test.each([
  ["a changed expectation", [PROPOSE_HI], `It changes what 1 test expects: greets.`],
  ["a removed test", [remove(OTHER)], `It removes or skips 1 test: greets.`],
])("%s is named as the cause", async (_, edits, cause) => {
  expect(overruledBy(await project(APART).attempt(edits, REASON))).toMatchObject({ cause, files: [OTHER] });
});

describe("the files and tests of a proposal", () => {
  const SNAPSHOT = "test/__snapshots__/greeting.txt";
  const FROM_SNAPSHOT = [
    put(SNAPSHOT, "Hello, Ann"),
    swap('"Hello, Ann"', 'require("./__snapshots__/greeting.txt")', TESTS),
  ];
  const FAX = "test/fax.test.js";
  const WITH_FAX = [
    put("src/fax.js", "exports.fax = 1;"),
    put(FAX, 'test("faxes", () => assert.ok(require("../src/fax").fax));'),
  ];

  test.each<[string, Edit[], Edit[], string, string]>([
    ["a changed snapshot", FROM_SNAPSHOT, [swap("Hello", "Hi", SOURCE, SNAPSHOT)], SNAPSHOT, "greets"],
    ["a changed signature", [], [swap("(a, b)", "([a, b])", SOURCE), swap("(2, 3)", "([2, 3])", TESTS)], TESTS, "adds"],
    [
      "a feature removed with its test",
      [],
      [swap("exports.add = (a, b) => a + b;\n", "", SOURCE), swap(ADDS, "", TESTS)],
      TESTS,
      "adds",
    ],
    ["a module removed with its test file", WITH_FAX, [remove("src/fax.js"), remove(FAX)], FAX, "faxes"],
    ["a stale test in a red start", [swap("Hello", "Hi", SOURCE)], [swap("Hello", "Hi", TESTS)], TESTS, "greets"],
  ])("%s", async (_, start, edits, file, title) => {
    const verdict = await project(start).attempt(edits, REASON);
    expect([verdict.row, isGreen(verdict)]).toEqual(["proposal", true]);
    expect(overruledBy(verdict)).toMatchObject({ files: [file], failures: [{ test: { path: [title] } }] });
  });
});

describe.each(["done", "ceiling", "stuck"] as const)("a run that would end as %s", (outcome) => {
  function endingWith(status: Proposal["status"], onBranch: CheckEvidence) {
    const state = fold(eventsOf(redStart()));
    const failures = [{ ...failure.test("a"), check: "test" }];
    state.people.proposals = [{ id: "p1", status, failures, restored: status === "rejected" } as Proposal];
    const store = { of: () => [onBranch] } as unknown as EvidenceStore;
    return awaitingPerson(state, store, { outcome, reason: "" });
  }

  test.each([
    ["open", ran(["a"])],
    ["rejected", ran([], ["a"])],
  ] as const)("needs a person while a proposal is %s and not mended", (status, onBranch) => {
    expect(endingWith(status, onBranch)).toMatchObject({ outcome: "needs-person", otherwise: { outcome } });
  });

  test.each(["approved", "rejected"] as const)("ends so once that is %s, and its test passes", (status) => {
    expect(endingWith(status, ran(["a"], ["b"])).outcome).toBe(outcome);
  });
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
