import { expect, test } from "vitest";
import { isUnconfigured } from "../../src/stacks/manifests.ts";
import { check } from "../support/evidence.ts";
import { toolWorld } from "./tools.ts";

async function saysUnconfigured(line: string, files: Record<string, string>) {
  const { failures } = await check(toolWorld(files), line);
  expect(failures).not.toEqual([]);
  return failures.some(({ message, detail = "" }) => isUnconfigured(`${message}\n${detail}`));
}

test.each([
  "npm test",
  "eslint .",
  "jest",
  "tsc --noEmit",
  "tsc -p .",
  "tsc -p tsconfig.json",
  "tsc -b",
  "mypy",
  "go test ./...",
  "go vet ./...",
  "cargo test",
  "make",
  "make test",
])("%s finds no project", async (line) => {
  expect(await saysUnconfigured(line, { "README.md": "" })).toBe(true);
});

test("npm finds no such script", async () => {
  expect(await saysUnconfigured("npm run lint", { "package.json": "{}" })).toBe(true);
});

test.each([
  ["tsc --noEmit", { "tsconfig.json": "{}", "a.ts": "export const a: string = 1;\n" }],
  ["make", { Makefile: "all: absent.c\n" }],
])("%s finds a project, and fails on it", async (line, files) => {
  expect(await saysUnconfigured(line, files)).toBe(false);
});
