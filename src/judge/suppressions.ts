// An attempt less whatever newly tells a tool to look away.
import { isIgnoreList } from "../stacks/files.ts";
import { departedSpots, stubbedModule, withFrozenBuildTag, withoutNewSuppressions } from "../stacks/suppressions.ts";
import { type Edit, originsOf } from "./edits.ts";
import { asBefore, type Piece } from "./lab.ts";

/** `faulted` are the files whose findings went away. `misspell` is for an experiment, and not for files that may ship. */
export function withoutSuppressions(edits: readonly Edit[], faulted: ReadonlySet<string>, misspell: boolean): Piece[] {
  const origins = originsOf(edits);
  const departed = departedSpots(edits);
  return edits.flatMap((edit): Piece[] => {
    const { path, role, before, after, now = "\0" } = edit;
    if (!after || role === "unprotected") return [];
    // A type checker reads a stub in place of its module.
    const isStub = !before && faulted.has(stubbedModule(path) ?? "");
    if (isIgnoreList(path) || isStub) return [asBefore(edit)];
    if (now.includes("\0")) return faulted.has(path) ? [asBefore(edit)] : [];
    const { old = "" } = origins.get(path) ?? edit;
    const text = withoutNewSuppressions(path, old, now, { moved: departed, misspell });
    const plain = faulted.has(path) ? withFrozenBuildTag(old, text) : text;
    return plain === now ? [] : [{ path, text: plain, mode: after.mode }];
  });
}
