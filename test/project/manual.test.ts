// Holds the manual to the product. Its recipes are followed in test/recipes.
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { configSchema } from "../../src/config/schema.ts";
import { ROOT } from "../support/world.ts";

const read = (path: string) => readFileSync(join(ROOT, path), "utf8");
const filesIn = (folder: string) =>
  readdirSync(join(ROOT, folder), { recursive: true, encoding: "utf8" })
    .map((name) => join(folder, name))
    .filter((path) => statSync(join(ROOT, path)).isFile());
const found = (pattern: RegExp, text: string) => [...text.matchAll(pattern)].map((match) => match[1]);

const DOCS = filesIn("docs").filter((path) => path.endsWith(".md"));
const PAGES = ["README.md", "CHANGELOG.md", ...DOCS];

const anchorOf = (heading: string) =>
  heading
    .toLowerCase()
    .replaceAll(/[^\w -]/g, "")
    .replaceAll(" ", "-");

function leadsSomewhere(page: string, link: string) {
  const [file, anchor] = link.split("#");
  const path = file ? join(dirname(page), file) : page;
  if (!existsSync(join(ROOT, path))) return false;
  const anchors = () => found(/^#+ (.*)/gm, read(path)).map(anchorOf);
  return !anchor || anchors().includes(anchor);
}

test.each(PAGES)("every link in %s leads to a file and its heading", (page) => {
  const links = found(/\]\((?!https?:)([^)]+)\)/g, read(page));
  expect(links.filter((link) => !leadsSomewhere(page, link))).toEqual([]);
});

test("every page that the program or a template names is there", () => {
  const texts = [...filesIn("src"), ...filesIn("templates")].map(read).join("\n");
  const named = found(/(?<!@)\b(docs\/[\w-]+\.md)/g, texts);
  expect(named).toContain("docs/sandbox.md");
  expect(named.filter((page) => !DOCS.includes(page))).toEqual([]);
});

test("the README leads to every page", () => {
  expect(DOCS.filter((page) => !read("README.md").includes(`(${page}`))).toEqual([]);
});

test("every example of pawl.yaml is valid", () => {
  const examples = PAGES.flatMap((page) => found(/^```yaml\n([^]*?)^```/gm, read(page)));
  expect(examples.length).toBeGreaterThan(0);
  expect(examples.filter((text) => !configSchema.safeParse(parse(text)).success)).toEqual([]);
});

test("the reference names every key of pawl.yaml", () => {
  const keys = Object.keys(configSchema.shape).filter((key) => key !== "$schema");
  expect(keys.filter((key) => !read("docs/reference.md").includes(`\`${key}\``))).toEqual([]);
});
