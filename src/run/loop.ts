import { setTimeout as sleep } from "node:timers/promises";
import { decide } from "../core/decide.ts";
import type { Ending } from "../core/events.ts";
import type { Step } from "../core/step.ts";
import { writeAnew } from "../system/files.ts";
import { iterate } from "./attempt.ts";
import { measureBranch, prepareBranch } from "./branch.ts";
import { BEAT_MS } from "./control.ts";
import { join } from "./lanes/join.ts";
import { detectChecks } from "./new-checks.ts";
import { restoreRejected } from "./proposals.ts";
import type { Run } from "./run.ts";
import { statusOf } from "./status-file.ts";

async function carryOut(run: Run, step: Exclude<Step, { do: "stop" }>): Promise<void> {
  switch (step.do) {
    case "prepare":
      return prepareBranch(run, step.command);
    case "measure":
      return measureBranch(run, step);
    case "detect":
      return detectChecks(run);
    case "restore":
      await restoreRejected(run);
      return run.refs.follow();
    case "join":
      return join(run, step.n);
    case "attempt":
      return iterate(run, step.rung);
    case "record":
      run.journal.append(step.happening);
      writeAnew(run.folder.status, statusOf(run.state));
      return run.refs.follow();
    case "wait":
      if (run.state.people.waiting?.reason !== step.reason)
        run.journal.append({ type: "waiting", reason: step.reason, until: step.until });
      return sleep(BEAT_MS);
  }
}

/** Works toward the current goal until it is met or something ends the run. */
export async function loop(run: Run): Promise<Ending> {
  for (;;) {
    const step = decide(run.state, run.control.now());
    if (step.do === "stop") return step.ending;
    await carryOut(run, step).catch((error: unknown) => {
      // A halt abandons the step, and the next decision says why.
      if (!run.control.halt.aborted || error !== run.control.halt.reason) throw error;
    });
  }
}
