import { expect, test } from "vitest";
import { resolveSettings } from "../../src/config/settings.ts";
import { fold } from "../../src/core/fold.ts";
import { Repository } from "../../src/git/repository.ts";
import { opening } from "../../src/views/opening.ts";
import { check, eventsOf, goal, started, type Story } from "../support/journal.ts";
import { world } from "../support/test-world.ts";

const marked = (story: Story) =>
  opening(fold(eventsOf(story))).flatMap(({ text = "" }) => (text.endsWith("(detected)") ? text.split(":")[0] : []));

test("a check from `also` is not called detected", async () => {
  const { repo: root } = world({
    "package.json": JSON.stringify({ scripts: { test: "node --test" } }),
    "pawl.yaml": JSON.stringify({ sandbox: false, also: [check("mine")] }),
  });
  const { settings } = await resolveSettings(await Repository.open(root), { cwd: root, flags: {} }, async () => [
    { use: "command" },
  ]);
  expect(settings.checks.map(({ name }) => name)).toEqual(["test", "mine"]);
  expect(marked(started({ ...settings, detected: ["checks"] }))).toEqual(["test"]);
});

test.each([
  ["a task's check", goal.task("1", check("task 1"))],
  ["an examiner's check", goal.task("1", { ...check("script"), agentWritten: true })],
])("nor is %s", (_, added) => {
  expect(marked([started({ detected: ["checks"] }), added])).toEqual(["test"]);
});
