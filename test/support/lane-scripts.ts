// Plans for lanes, and shell text by which their agents wait for each other.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { World } from "./world.ts";

export const planOf = (...ids: string[]) =>
  ids.map((id) => `- [ ] ${id} Make it\n  - check: \`test -f ${id}\`\n`).join("");
export const LANES = (n: number) => ["--tasks", "plan.md", "--lanes", String(n)];
export const MAKE = "touch $PAWL_TASK";
export const statuses = (result: any) => Object.fromEntries(result.tasks.map(({ id, status }: any) => [id, status]));
export const landed = (w: World, id: string) =>
  `until git -C "${w.repo}" cat-file -e pawl/r:${id} 2>/dev/null; do sleep 0.05; done`;

/** Shell text that goes on only once `count` agents have come to it. */
export const meet = (w: World, count: number) =>
  `mkdir -p ${w.base}/met; touch ${w.base}/met/$PAWL_TASK; until [ $(ls ${w.base}/met | wc -l) -ge ${count} ]; do sleep 0.05; done`;
export const met = (w: World) => (existsSync(join(w.base, "met")) ? readdirSync(join(w.base, "met")).length : 0);
