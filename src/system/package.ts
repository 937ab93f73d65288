import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

function rootAbove(folder: string): string {
  return existsSync(join(folder, "package.json")) ? folder : rootAbove(dirname(folder));
}

const root = rootAbove(dirname(fileURLToPath(import.meta.url)));

/** The path of a file that ships with pawl. */
export function shipped(...parts: string[]): string {
  return join(root, ...parts);
}

/** The text of a file in templates/. */
export function template(name: string): string {
  return readFileSync(shipped("templates", name), "utf8");
}
