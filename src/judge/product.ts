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

/** Each file that the product imports, by itself or through others of its kind. */
async function imported(lab: Files, protection: Protection, tree: Tree, paths: readonly string[]): Promise<string[]> {
  const roles = rolesOf(protection);
  const importers = new Map<string, string[]>();
  let asked = [...paths];
  while (asked.length > 0) {
    // An import names a file, or its folder.
    const words = asked
      .flatMap((path) => [stemOf(path), posix.basename(posix.dirname(path))])
      .filter((word) => word.length > 1);
    const found = (await lab.search(tree, [...new Set(words)]))
      .filter((path) => isCode(path) && !CASE_FILE.test(path) && !protection.testFiles.has(path))
      .filter((path) => ["product", "test"].includes(roles(path, false)))
      .slice(0, MOST_IMPORTERS);
    const texts = await lab.read(tree, found);
    for (const target of asked) {
      importers.set(
        target,
        found.filter((path, index) => importsFile(path, texts[index] ?? "", target)),
      );
    }
    const next = asked.flatMap((target) => importers.get(target) ?? []);
    asked = [...new Set(next)].filter((path) => !importers.has(path) && roles(path, false) === "test");
  }
  const reachesProduct = (path: string, seen: Set<string>): boolean => {
    if (roles(path, false) === "product") return true;
    if (seen.has(path)) return false;
    seen.add(path);
    return (importers.get(path) ?? []).some((importer) => reachesProduct(importer, seen));
  };
  return paths.filter((path) => reachesProduct(path, new Set()));
}

/** `test/keep.test.js` is trying out `src/snapshots/keep.js`, unless other code has that name too. */
async function triedOut(lab: Files, tree: Tree, paths: readonly string[]): Promise<string[]> {
  const inSource = paths.filter((path) => SOURCE_FOLDER.test(path) && !TEST_FOLDER.test(path) && !isTestFile(path));
  const code = inSource.length > 0 ? (await lab.files(tree)).filter(isCode) : [];
  const subjectOf = (path: string): string => stemOf(path).replace(/^test_|[._-](test|spec)$/, "");
  return inSource.filter((path) => {
    const namesakes = code.filter((other) => other !== path && subjectOf(other) === stemOf(path));
    return namesakes.length > 0 && namesakes.every(isTestFile);
  });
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
