import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { projectEnv, userCheckout } from "../checks/project-env.ts";
import { runCheck } from "../checks/run-check.ts";
import { schedule } from "../checks/schedule.ts";
import { vetUnrun } from "../config/detect/unrun-tests.ts";
import { noChecks, type Request, type Resolved, resolveSettings } from "../config/settings.ts";
import { formatDuration } from "../core/duration.ts";
import { Broken, Refusal } from "../core/errors.ts";
import type { Evidence } from "../core/evidence.ts";
import { describeFailures } from "../core/failures.ts";
import type { Settings } from "../core/settings.ts";
import { digest, jsonLine, printable } from "../core/text.ts";
import { Repository } from "../git/repository.ts";
import { preview } from "../run/baseline/preview.ts";
import { sandboxProblem } from "../system/sandbox/index.ts";
import { redact } from "../system/secrets.ts";
import { rowOf } from "../views/progress.ts";

const INTERRUPTED = 130;

const tell = (text: string): void => console.error(printable(text));

async function inTheCheckout(repo: Repository, settings: Settings): Promise<Evidence> {
  const { root, gitDir } = repo;
  const cwd = join(root, settings.folder);
  const scratch = mkdtempSync(join(tmpdir(), "pawl-check-"));
  const place = {
    root,
    cwd,
    scratch,
    env: projectEnv(process.env, userCheckout(repo, settings.folder), root),
    signal: new AbortController().signal,
  };
  const results = await schedule(settings.checks, new Set(), (it) => {
    const log = join(gitDir, "pawl", "check", `${digest(it.name)}.log`);
    return runCheck(it, { ...place, log, timeoutMs: it.timeout ?? settings.limits.check });
  }).finally(() => rmSync(scratch, { recursive: true, force: true }));
  return results.map((result) => result.evidence);
}

/** Undefined if it was interrupted. */
async function inAWorkspace(repo: Repository, resolved: Resolved, request: Request): Promise<Evidence | undefined> {
  const { settings, base } = resolved;
  const problem = settings.sandbox && (await sandboxProblem());
  if (problem && request.flags.sandbox) throw new Refusal(problem);
  if (problem) tell(`The checks run unconfined. A run that needs the sandbox would not start: ${problem}`);
  let isStopped = false;
  return preview(repo, {
    settings: problem ? { ...settings, sandbox: false } : settings,
    revision: base,
    onEvent(event, state) {
      const row = event.type === "measured" ? undefined : rowOf(event, state);
      if (row) tell(`${row.label}: ${row.text}`);
    },
    onStart(stop) {
      for (const signal of ["SIGINT", "SIGTERM"]) {
        process.once(signal, () => {
          isStopped = true;
          stop();
        });
      }
    },
  }).catch((error: unknown) => {
    if (!isStopped) throw error;
    return undefined;
  });
}

/** A run leaves out a detected linter that cannot start, and so does this. */
function withoutSpare(evidence: Evidence, { optional = [] }: Settings): Evidence {
  const spare = evidence.filter((it) => optional.includes(it.name) && it.status === "unrun" && it.exitCode !== null);
  if (spare.length === evidence.length) return evidence;
  for (const { name } of spare) tell(`The detected check "${name}" is left out: it cannot start.`);
  return evidence.filter((it) => !spare.includes(it));
}

function show(evidence: Evidence, json: boolean): number {
  const green = evidence.every(({ status }) => status === "passed");
  const checks = evidence.map(({ name, status, value, ms, passed, skipped, failures }) => {
    return {
      name,
      status,
      passed: passed.length,
      failed: failures.length,
      skipped: skipped.length,
      value,
      ms,
      failures,
    };
  });
  const lines = checks.map(({ name, status, value, ms, ...counts }) => {
    const parts = (["passed", "failed", "skipped"] as const)
      .filter((it) => counts[it] > 0)
      .map((it) => `${counts[it]} ${it}`);
    return `${status.padEnd(7)} ${name} (${[...(value === undefined ? parts : [`at ${value}`]), formatDuration(ms)].join(", ")})`;
  });
  console.log(
    json ? jsonLine({ green, checks }) : printable(`${lines.join("\n")}\n\n${describeFailures(evidence, 20_000)}`),
  );
  return green ? 0 : 1;
}

/** Runs the checks as a run would at its start, and hidden ones too. The status is 0 when all pass, else 1. */
export async function check(request: Request, json: boolean): Promise<number> {
  const repo = await Repository.open(request.cwd);
  // Any agent that a run would choose by itself is confined.
  const resolved = await resolveSettings(repo, request, async () => [{ use: "anthropic" }]);
  const { settings, notices, unrun } = resolved;
  notices.push(...vetUnrun(unrun));
  if (settings.checks.length === 0) throw noChecks();
  for (const text of notices) tell(text);
  try {
    const evidence = await (settings.inPlace ? inTheCheckout(repo, settings) : inAWorkspace(repo, resolved, request));
    return evidence ? show(withoutSpare(evidence, settings), json) : INTERRUPTED;
  } catch (error) {
    if (!(error instanceof Broken)) throw error;
    const reason = redact(error.message);
    console.log(json ? jsonLine({ green: false, checks: [], reason }) : printable(reason));
    return 1;
  }
}
