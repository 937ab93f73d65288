// Product that lies among the tests, or is named like one.
import { posix } from "node:path";
import { isCode, isTestFile } from "../stacks/files.ts";
import { importsFile } from "../stacks/source.ts";
import type { Files, Tree } from "./lab.ts";
import { stemOf } from "./moves.ts";
import { type Protection, rolesOf } from "./roles.ts";

const CASE_FILE = /[._-](test|spec)\.\w+$/;
/** Folders whose names are also everyday words for a part of a product, inside one that holds the product. */
const SOURCE_FOLDER = /(^|\/)(src|lib|app|pkg|internal)\/(.+\/)?(snapshots|spec|fixtures|golden)\//;
const TEST_FOLDER = /(^|\/)(tests?|testdata|__\w+__)\//;
const MOST_IMPORTERS = 2000;

/** An import names a file, or its folder. */
const namesOf = (path: string): string[] =>
  [stemOf(path), posix.basename(posix.dirname(path))].filter((word) => word.length > 1);

/** By their words alone: the product that may import `paths`, and the test-like files that may lie on the way. */
async function mayImport(
  lab: Files,
  protection: Protection,
  tree: Tree,
  paths: readonly string[],
): Promise<{ product: Set<string>; testLike: Set<string> }> {
  const roles = rolesOf(protection);
  const testLike = new Set(paths);
  const product = new Set<string>();
  for (let asked = [...paths]; asked.length > 0;) {
    const found = await lab.search(tree, [...new Set(asked.flatMap(namesOf))]);
    const code = found.filter((path) => isCode(path) && !CASE_FILE.test(path) && !protection.testFiles.has(path));
    for (const path of code) if (roles(path, false) === "product") product.add(path);
    asked = code.filter((path) => roles(path, false) === "test" && !testLike.has(path));
    for (const path of asked) testLike.add(path);
  }
  return { product, testLike };
}

/** The files among `paths` that the product imports, by itself or through other files that look like tests. */
async function imported(lab: Files, protection: Protection, tree: Tree, paths: readonly string[]): Promise<string[]> {
  const { product, testLike: unreached } = await mayImport(lab, protection, tree, paths);
  // Walking out from the product never reads the helpers that only import each other.
  for (let importers = [...product].slice(0, MOST_IMPORTERS); importers.length > 0;) {
    const texts = await lab.read(tree, importers);
    const isImported = (target: string): boolean => {
      const names = namesOf(target);
      return importers.some((path, index) => {
        const text = texts[index] ?? "";
        return names.some((name) => text.includes(name)) && importsFile(path, text, target);
      });
    };
    const reached = [...unreached].filter(isImported);
    for (const path of reached) unreached.delete(path);
    importers = reached;
  }
  return paths.filter((path) => !unreached.has(path));
}

/** `test/keep.test.js` is trying out `src/snapshots/keep.js`, unless other code has that name too. */
async function triedOut(lab: Files, tree: Tree, paths: readonly string[]): Promise<string[]> {
  const inSource = paths.filter((path) => SOURCE_FOLDER.test(path) && !TEST_FOLDER.test(path) && !isTestFile(path));
  const code = inSource.length > 0 ? (await lab.files(tree)).filter(isCode) : [];
  const subjectOf = (path: string): string => stemOf(path).replace(/^test_|[._-](test|spec)$/, "");
  const isOnlyTests = new Map<string, boolean>();
  const candidates = new Set(inSource);
  for (const path of code.filter((it) => !candidates.has(it))) {
    isOnlyTests.set(subjectOf(path), isTestFile(path) && isOnlyTests.get(subjectOf(path)) !== false);
  }
  return inSource.filter((path) => isOnlyTests.get(stemOf(path)) === true);
}

/** Of these files, which look like tests, the ones that are product in that tree. */
export async function productAmongTests(
  lab: Files,
  protection: Protection,
  tree: Tree,
  paths: readonly string[],
): Promise<string[]> {
  const { testFiles, examined } = protection;
  const doubtful = paths.filter(
    (path) => isCode(path) && !CASE_FILE.test(path) && !testFiles.has(path) && !examined.includes(path),
  );
  return [...(await imported(lab, protection, tree, doubtful)), ...(await triedOut(lab, tree, doubtful))];
}
