// From YAML or library options to checked settings, with errors that name the line.
import { type Document, isMap, isNode, isScalar, LineCounter, parseDocument } from "yaml";
import type * as z from "zod";
import { messageOf, Refusal } from "../core/errors.ts";
import { type Config, configSchema, type Layer, layerSchema } from "./schema.ts";

type Issue = z.core.$ZodIssue;

/** Of a union's complaints, those of the form that the user evidently meant. */
function culprits(issue: Issue): Issue[] {
  if (issue.code !== "invalid_union") return [issue];
  const forms = issue.errors.map((issues) => issues.flatMap(culprits));
  const wrongKind = ({ code, path, input }: Issue): boolean =>
    path.length === 0 && (code === "invalid_type" || (code === "invalid_value" && typeof input !== "string"));
  const ofRightKind = forms.filter((issues) => !issues.every(wrongKind));
  const [closest] = ofRightKind.toSorted((a, b) => a.length - b.length);
  const meant = closest ?? forms.at(-1) ?? [];
  return meant.map((inner) => ({ ...inner, path: [...issue.path, ...inner.path] }));
}

function explain(error: z.ZodError, place: (path: PropertyKey[], key?: string) => string): Refusal {
  const issues = error.issues.flatMap(culprits);
  // A misspelt key also shows as a missing one, and the spelling is the cause.
  const unknown = issues.filter(({ code }) => code === "unrecognized_keys");
  const lines = (unknown.length > 0 ? unknown : issues).slice(0, 10).map((issue) => {
    const where = place(issue.path, issue.code === "unrecognized_keys" ? issue.keys[0] : undefined);
    const got = issue.code === "invalid_value" ? `, and got ${JSON.stringify(issue.input)}` : "";
    return [where, issue.path.join("."), issue.message + got].filter(Boolean).join(": ");
  });
  return new Refusal(lines.join("\n"));
}

/** Where the value at `path` is written, or its `key`. For one that is missing, where the nearest value around it is. */
function offsetOf(document: Document, path: readonly PropertyKey[], key?: string): number | undefined {
  const node = path.length > 0 ? document.getIn(path, true) : document.contents;
  if (!isNode(node)) return path.length > 0 ? offsetOf(document, path.slice(0, -1), key) : undefined;
  const keys = isMap(node) ? node.items.map((pair) => pair.key).filter(isScalar) : [];
  return (keys.find(({ value }) => value === key) ?? node).range?.[0];
}

export function parseConfig(name: string, text: string): Config {
  if (text.includes("\0")) throw new Refusal(`${name} is not UTF-8 text. Save it as UTF-8.`);
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, merge: true, prettyErrors: false });
  const at = (offset = 0): string => `${name}:${lineCounter.linePos(offset).line}`;
  const [fault] = document.errors;
  const fence = text.search(/^```/m);
  if (fault && fence >= 0)
    throw new Refusal(`${at(fence)}: this line is a Markdown code fence, and not YAML. Remove it.`);
  const noBreakSpace = text.indexOf("\u00A0");
  if (fault && noBreakSpace >= 0)
    throw new Refusal(`${at(noBreakSpace)}: a no-break space stands where YAML may need a plain one. ${fault.message}`);
  if (fault) throw new Refusal(`${at(fault.pos[0])}: ${fault.message}`);

  let value: unknown;
  try {
    // A key with nothing after it counts as left out.
    value = document.toJS({ reviver: (key, inner) => (inner === null && key !== "" ? undefined : inner) });
  } catch (error) {
    throw new Refusal(`${name}: ${messageOf(error)}`);
  }
  const result = configSchema.safeParse(value ?? {}, { reportInput: true });
  if (result.success) return result.data;
  throw explain(result.error, (path, key) => at(offsetOf(document, path, key)));
}

export function parseLayer(options: unknown): Layer {
  const result = layerSchema.safeParse(options, { reportInput: true });
  if (!result.success) throw explain(result.error, () => "options");
  return result.data;
}
