import { expect, test } from "vitest";
import { CLIS, worldWith } from "./clis.ts";

const [claude] = CLIS;

test("Claude Code works toward a goal, examines it, and mends what the examination found", async () => {
  const done = "echo DONE >> STATUS.md";
  const attempts = [`touch one; ${done}`, "echo 'CHECK: test -e two' >> STATUS.md", `touch two; ${done}`, "true"];
  const roles: string[] = [];
  const { w } = await worldWith(claude, ({ step, first }) => {
    if (step > 0) return { text: "Finished." };
    roles.push(first.includes("You are the examiner") ? "examine" : "work");
    return { calls: [claude.shell(attempts[roles.length - 1])] };
  });
  const { code, json, stderr } = await w.pawl(
    "run",
    "Add the files one and two",
    "--agent",
    "claude",
    "--check",
    "true",
    "--json",
  );
  expect(code, stderr).toBe(0);
  expect(roles).toEqual(["work", "examine", "work", "examine"]);
  expect(w.git("diff", "--name-only", "main", json.branch)).toBe("one\ntwo");
});
