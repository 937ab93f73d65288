import { type Confine, tryAgent } from "../agents/trial.ts";
import { projectEnv, userCheckout } from "../checks/project-env.ts";
import { remarkOn } from "../config/detect/unrun-tests.ts";
import { noChecks, type Request, type Resolved, resolveSettings } from "../config/settings.ts";
import { briefing } from "../core/briefing.ts";
import { messageOf } from "../core/errors.ts";
import { JOURNAL_VERSION } from "../core/events.ts";
import { fold } from "../core/fold.ts";
import { AGENT_NAMES, agentsOf, isDetected, type Settings } from "../core/settings.ts";
import { printable } from "../core/text.ts";
import { Repository } from "../git/repository.ts";
import { rulesFor } from "../run/rules.ts";
import { workspacesHome } from "../store/home.ts";
import { lockProblem } from "../store/lock.ts";
import { onPath } from "../system/files.ts";
import { openSandbox, sandboxProblem } from "../system/sandbox/index.ts";
import { capture } from "../system/spawn.ts";
import { confine } from "../workspace/confine.ts";

/** A problem is `optional` when a run can do without the thing. */
type Line = { subject: string; detail: string; problem?: boolean; optional?: boolean };

const OLDEST_GIT = "2.34";

async function gitLine(): Promise<Line> {
  const version = /\d+\.\d+(\.\d+)?/.exec((await capture(["git", "--version"], { cwd: "/" })).stdout.toString())?.[0];
  const problem = !version || version.localeCompare(OLDEST_GIT, "en", { numeric: true }) < 0;
  return {
    subject: "git",
    problem,
    detail: problem ? `Install git ${OLDEST_GIT} or later; found ${version ?? "none"}.` : `${version}`,
  };
}

function commandLines(repo: Repository, settings: Settings): Line[] {
  const { checks, setup, folder, detected } = settings;
  const env = projectEnv(process.env, userCheckout(repo, folder), repo.root);
  const line = (subject: string, command: string, found: boolean): Line => {
    const program = /^[a-z][\w-]*(?=\s|$)/.exec(command)?.[0];
    const missing =
      program && !/^(cd|if|for|exit|exec|export|set|while|case|source|command)$/.test(program) && !onPath(program, env);
    return {
      subject,
      problem: !!missing,
      detail: missing
        ? `${command}: install ${program}, which is not on the PATH.`
        : `${command}${found ? " (detected)" : ""}`,
    };
  };
  const none: Line[] = checks.length === 0 ? [{ subject: "checks", problem: true, detail: noChecks().message }] : [];
  const setUp = setup ? [line("set-up", setup, detected.includes("setup"))] : [];
  return [...none, ...checks.map((check) => line("check", check.run, isDetected(settings, check))), ...setUp];
}

function detectionLines({ notices, unrun }: Resolved): Line[] {
  const passedOver = notices.map((detail) => ({ subject: "check", detail, problem: true, optional: true }));
  const remark = remarkOn(unrun);
  if (!remark) return passedOver;
  return [...passedOver, { subject: "tests", detail: remark.text, problem: true, optional: !remark.stops }];
}

/** The sandbox that an attempt would have, as far as that can be known without a run. */
function confining(repo: Repository | undefined, settings: Settings | undefined): Confine {
  return async (scratch) => {
    // With no agent named there is no sandbox yet, and the one that a run picks will have it.
    const bounds = settings?.sandbox || (!settings?.ladder.length && { network: true, write: [], hide: [] });
    if (!bounds) return undefined;
    if (!repo || !settings) return openSandbox({ ...bounds, write: [scratch], read: [] }, []);
    const place = { root: scratch, cwd: scratch, scratch };
    const folder = { path: scratch, logs: scratch, workspaces: workspacesHome() };
    return confine(repo, folder, { ...settings, sandbox: bounds }, place);
  };
}

async function agentLines(settings: Settings | undefined, confined: Confine): Promise<Line[]> {
  const choices = settings ? agentsOf(settings) : [];
  const wanted = choices.map(({ use }) => use);
  const lines = await Promise.all(
    [...AGENT_NAMES, ...(wanted.includes("acp") ? (["acp"] as const) : [])].map(async (name): Promise<Line> => {
      const { works, detail } = await tryAgent(
        name,
        choices.find(({ use }) => use === name) ?? { use: name },
        confined,
      );
      return { subject: name, problem: !works, optional: !wanted.includes(name), detail };
    }),
  );
  const none = wanted.length === 0 && lines.every(({ problem }) => problem);
  return none
    ? [
        ...lines,
        { subject: "agent", problem: true, detail: "None is usable. Set up one of those, or pass --agent-cmd." },
      ]
    : lines;
}

async function showContext(root: string, settings: Settings): Promise<void> {
  const nowhere = { commit: "", tree: "" };
  const started = {
    version: JOURNAL_VERSION,
    run: "",
    settings,
    origin: nowhere,
    base: nowhere,
    notes: "",
    at: "",
    ms: 0,
  };
  const state = fold([{ type: "started", ...started }]);
  const text = briefing(state, {
    goal: settings.goal,
    rules: rulesFor(state, ""),
    iteration: 1,
    elapsedMs: 0,
    evidence: [],
  });
  const parts = await (await import("../agents/anthropic/context-cost.ts")).contextCost(settings, root, text);
  const total = { part: "total", bytes: parts.reduce((sum, { bytes }) => sum + bytes, 0) };
  console.log(
    "The built-in agent's first request, before any failures are added. Tokens are estimated at 4 bytes each.\n",
  );
  for (const { part, bytes } of [...parts, total]) {
    console.log(
      `${String(bytes).padStart(8)} bytes ${String(Math.ceil(bytes / 4)).padStart(7)} tokens  ${printable(part)}`,
    );
  }
}

/** The status is 1 when something that a run here needs is missing. */
export async function doctor(request: Request, context: boolean): Promise<number> {
  if (context) {
    const repo = await Repository.open(request.cwd);
    await showContext(repo.root, (await resolveSettings(repo, request, async () => [{ use: "anthropic" }])).settings);
    return 0;
  }
  const lines: Line[] = [{ subject: "node", detail: process.versions.node }, await gitLine()];
  let settings: Settings | undefined;
  let repo: Repository | undefined;
  let subject = "repository";
  try {
    repo = await Repository.open(request.cwd);
    await repo.head();
    lines.push({ subject, detail: repo.root });
    subject = "settings";
    const resolved = await resolveSettings(repo, request, async () => []);
    settings = resolved.settings;
    lines.push(
      { subject, detail: settings.configFile ?? "no pawl.yaml; the defaults apply" },
      ...commandLines(repo, settings),
      ...detectionLines(resolved),
    );
  } catch (error) {
    lines.push({ subject, problem: true, detail: messageOf(error) });
  }
  const noLocks = lockProblem();
  if (noLocks) lines.push({ subject: "system", problem: true, detail: noLocks });
  const sandbox = await sandboxProblem();
  const agents = await agentLines(settings, sandbox ? async () => undefined : confining(repo, settings));
  const optional = settings?.sandbox === false && settings.ladder.length > 0;
  lines.push(...agents, {
    subject: "sandbox",
    problem: !!sandbox,
    optional,
    detail: sandbox ?? "usable",
  });
  for (const { subject, detail, problem, optional } of lines) {
    const mark = problem ? (optional ? "-" : "MISSING") : "ok";
    console.log(printable(`${mark.padEnd(8)}${subject.padEnd(12)}${detail}`));
  }
  return lines.some(({ problem, optional }) => problem && !optional) ? 1 : 0;
}
