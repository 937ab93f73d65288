// When all that still fails has failed by itself, no agent is paid. The run waits a while, and then says why it ends.
import { formatDuration } from "./duration.ts";
import { label } from "./message.ts";
import type { State } from "./state.ts";
import type { Now, Step } from "./step.ts";
import { oneLine, some } from "./text.ts";

const PATIENCE_MS = 180_000;
const FIRST_LOOK_MS = 2000;

export function waitOutOutage({ branch: { head, outage }, settings }: State, { elapsedMs }: Now): Step | undefined {
  const { open = 0, outside } = head.measurement ?? {};
  if (!outage || open === 0 || outside !== open) return undefined;
  const patience = settings.limits.outage ?? PATIENCE_MS;
  const { since, lookedAt, failures } = outage;
  const names = some(failures.map((it) => oneLine(label(it), 60)));
  if (lookedAt - since >= patience) {
    const reason =
      `${names} began to fail with no change to the code, and still did after ${formatDuration(patience)}: ` +
      `${oneLine(failures[0]?.message ?? "", 200)}\nAll else passes. Mend the cause and resume; if the code must change, a resume has an agent do that.`;
    return { do: "stop", ending: { outcome: "broken", reason } };
  }
  // Each wait is as long as all before it.
  const due = Math.min(since + patience, lookedAt + Math.max(FIRST_LOOK_MS, lookedAt - since));
  return elapsedMs < due
    ? { do: "wait", reason: `${names} began to fail with no change to the code, and may come back` }
    : { do: "measure", clean: false, again: true };
}
