// Manifests that are read and written whole, as JSON is, and of which some fields define checks.
import { isDeepStrictEqual } from "node:util";
import { parse, type ParseError } from "jsonc-parser";
import type { Manifest } from "../stack.ts";
import { addDropped, canonical, type Table, tableOf } from "./data.ts";

function parseJson(text: string): Table | undefined {
  const errors: ParseError[] = [];
  const value: unknown = parse(text.replace(/^\uFEFF/, ""), errors, { allowTrailingComma: true });
  return errors.length > 0 ? undefined : tableOf(value);
}

/** With the indentation of `model`. */
function written(manifest: Table, model: string): string {
  return `${JSON.stringify(manifest, null, /^[ \t]+/m.exec(model)?.[0] ?? 2)}\n`;
}

export function restore(into: Table, frozen: Table, key: string): void {
  if (frozen[key] === undefined) delete into[key];
  else into[key] = frozen[key];
}

export interface JsonLayout {
  name: string;
  /** By default JSON, which may have comments. */
  parse?: (text: string) => Table | undefined;
  write?: (manifest: Table, model: string) => string;
  /** Changes `into` so that it defines the checks as `frozen` does. */
  restoreChecks: (into: Table, frozen: Table, isNew: boolean) => void;
  /** Takes the place of `restoreChecks` in a new package, which keeps its own settings for tools. */
  restoreInNewPackage?: JsonLayout["restoreChecks"];
  dependencies: string[];
  /** The other places that the set-up reads. */
  installed: string[];
}

export function jsonManifest(layout: JsonLayout): Manifest {
  const { name, parse: read = parseJson, write = written, dependencies, installed } = layout;
  return {
    name,
    withFrozenSettings(frozenText, nowText, ownSettings) {
      const restoreChecks = ownSettings ? layout.restoreInNewPackage : layout.restoreChecks;
      const [frozen, now] = [read(frozenText ?? "{}"), read(nowText)];
      if (!frozen || !restoreChecks) return nowText;
      if (!now) return frozenText ?? nowText;
      const mended = structuredClone(now);
      restoreChecks(mended, frozen, frozenText === undefined);
      if (isDeepStrictEqual(mended, now)) return nowText;
      return frozenText !== undefined && isDeepStrictEqual(mended, frozen) ? frozenText : write(mended, nowText);
    },
    withFrozenDependencies(frozenText, nowText) {
      const [frozen, now] = [read(frozenText), read(nowText)];
      return frozen && now && addDropped(frozen, now, dependencies) ? write(now, nowText) : nowText;
    },
    dependenciesOf(text) {
      const manifest = read(text);
      return manifest ? canonical(manifest, [...dependencies, ...installed]) : text;
    },
  };
}
