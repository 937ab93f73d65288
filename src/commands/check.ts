import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { projectEnv } from "../checks/project-env.ts";
import { runCheck } from "../checks/run-check.ts";
import { schedule } from "../checks/schedule.ts";
import { noChecks, type Request, resolveSettings } from "../config/settings.ts";
import { formatDuration } from "../core/duration.ts";
import { describeFailures } from "../core/failures.ts";
import { digest, jsonLine, printable } from "../core/text.ts";
import { Repository } from "../git/repository.ts";

/** Runs the checks in the user's own checkout, hidden ones too. The status is 0 when all pass, else 1. */
export async function check(request: Request, json: boolean): Promise<number> {
  const { root, gitDir } = await Repository.open(request.cwd);
  const { settings } = await resolveSettings(root, request, async () => []);
  if (settings.checks.length === 0) throw noChecks();
  const cwd = join(root, settings.folder);
  const scratch = mkdtempSync(join(tmpdir(), "pawl-check-"));
  const place = {
    root,
    cwd,
    scratch,
    env: projectEnv(process.env, { root, dir: cwd }, root),
    signal: new AbortController().signal,
  };
  const results = await schedule(settings.checks, new Set(), (it) => {
    const log = join(gitDir, "pawl", "check", `${digest(it.name)}.log`);
    return runCheck(it, { ...place, log, timeoutMs: it.timeout ?? settings.limits.check });
  }).finally(() => rmSync(scratch, { recursive: true, force: true }));

  const evidence = results.map((result) => result.evidence);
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
