// The scripted agent. It writes one commit's files, and gives a reason only once pawl has asked for one.
import { join } from "node:path";
import type { Commit } from "./scratch.ts";

/** Only the agent writes this file, so a check for it makes every start red. */
export const MARKER = "REPLAYED";

export const quote = (word: string): string => `'${word.replaceAll("'", "'\\''")}'`;

/** A shell script. It reads the commit from the repository `history`, and keeps its index in `folder`. */
export function agentScript({ id, parent, subject }: Commit, history: string, folder: string): string {
  return `set -e
export GIT_DIR=${quote(history)} GIT_WORK_TREE="$PWD" GIT_INDEX_FILE=${quote(join(folder, "index"))}
paths() { git diff-tree -r -z --name-only --diff-filter="$1" ${parent} ${id}; }
asked() { awk '/^## / { inside = ($0 == "## Read this first") } inside' "$PAWL_PROMPT_FILE" | grep -q 'PROPOSE:'; }

git read-tree ${parent}
paths D | xargs -0 -r git --literal-pathspecs rm --quiet --force --
git read-tree ${id}
paths d | git checkout-index --force -z --stdin
echo ${id} > ${MARKER}

printf '\\nDONE\\n' >> STATUS.md
if [ "$PAWL_ITERATION" -gt 1 ] && asked; then
  printf 'PROPOSE: %s\\n' ${quote(subject)} >> STATUS.md
fi
`;
}
