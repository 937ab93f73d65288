// Reading a project's files. One that is missing or malformed counts as empty.
import { join } from "node:path";
import { type ParseError, parse as parseJsonc, printParseErrorCode } from "jsonc-parser";
import { parse as parseToml, TomlError } from "smol-toml";
import { parse, parseAllDocuments } from "yaml";
import { messageOf } from "../../core/errors.ts";
import { readText, readTyped } from "../../system/files.ts";
import { type Table, tableOf } from "./data.ts";

const LARGEST_DOCUMENT = 4 << 20;
const YAML_OPTIONS = { merge: true, uniqueKeys: false, logLevel: "error", prettyErrors: false } as const;

/** With no byte order mark, and every line ending as a newline. */
export function textIn(dir: string, name: string): string {
  return readTyped(join(dir, name), Infinity) ?? "";
}

/** Set only while `withUnreadable` runs. */
let faults: Map<string, string> | undefined;

/** What `read` returns, and why each file that it asked for in vain could not be read. `read` must not be async. */
export function withUnreadable<T>(read: () => T): { value: T; unreadable: Map<string, string> } {
  const unreadable = new Map<string, string>();
  faults = unreadable;
  try {
    return { value: read(), unreadable };
  } finally {
    faults = undefined;
  }
}

function documentAt(path: string, read: (text: string) => unknown): Table {
  try {
    const text = readText(path, LARGEST_DOCUMENT) ?? "";
    if (text.includes("\0")) throw new Error("it is not UTF-8 text.");
    return text.trim() === "" ? {} : tableOf(read(text));
  } catch (error) {
    faults?.set(path, messageOf(error));
    return {};
  }
}

const faultAt = (line: number, message: string): Error => new Error(`line ${line}: ${message}`);
const lineAt = (text: string, offset: number): number => text.slice(0, offset).split("\n").length;

function strictJson(text: string): unknown {
  const errors: ParseError[] = [];
  const value: unknown = parseJsonc(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [fault] = errors;
  if (fault) throw faultAt(lineAt(text, fault.offset), printParseErrorCode(fault.error));
  return value;
}

function strictToml(text: string): unknown {
  try {
    return parseToml(text);
  } catch (error) {
    // The lines after the first quote the file.
    throw error instanceof TomlError ? faultAt(error.line, error.message.replace(/\n[^]*/, "")) : error;
  }
}

/** Several documents read as one: a GitLab file may begin with a `spec` of its own. */
function strictYaml(text: string): unknown {
  const documents = parseAllDocuments(text, YAML_OPTIONS);
  const [fault] = documents.flatMap(({ errors }) => errors);
  if (fault) throw faultAt(lineAt(text, fault.pos[0]), fault.message);
  return Object.assign({}, ...documents.map((document) => tableOf(document.toJS())));
}

export const jsonAt = (path: string): Table => documentAt(path, strictJson);

export const tomlAt = (path: string): Table => documentAt(path, strictToml);

export const yamlAt = (path: string): Table => documentAt(path, strictYaml);

/** For a manifest that is written back, and so must be one document. */
export function parseYaml(text: string): Table | undefined {
  try {
    return tableOf(parse(text, YAML_OPTIONS));
  } catch {
    return undefined;
  }
}
