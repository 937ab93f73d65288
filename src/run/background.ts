// Changes that an agent must know of, and did not make.
import type { Env } from "../core/agent.ts";
import type { Commit, Origin } from "../core/events.ts";
import type { State } from "../core/state.ts";
import { clip, oneLine } from "../core/text.ts";
import type { Repository } from "../git/repository.ts";
import { affectsSetUp, isManifest } from "../stacks/files.ts";

type Named = Pick<Commit, "commit">;

/** Its files, and as much of its diff as fits. Lock files are only named. */
export async function describeChange(repo: Repository, from: Named, to: Named, budget: number): Promise<string> {
  const range = [from.commit, to.commit];
  const files = await repo.git.text(["diff-tree", "-r", "-M", "--stat=120,80,40", ...range]);
  if (!files) return "Nothing.";
  const paths = await repo.git.list(["diff-tree", "-r", "-z", "--name-only", ...range]);
  const locks = paths
    .filter((path) => affectsSetUp(path) && !isManifest(path) && /lock|shrinkwrap/.test(path))
    .slice(0, 100);
  const options = ["-p", "-r", "-M", "-U2", ...range, "--", ".", ...locks.map((path) => `:(exclude,literal)${path}`)];
  const diff = (await repo.git.text(["-c", "core.bigFileThreshold=512k", "diff-tree", ...options])).replaceAll(
    /^(diff|index) .*\n/gm,
    "",
  );
  const indented = `${files}\n\n${clip(diff, budget)}`.trimEnd().replaceAll(/^/gm, "    ");
  return `${indented}\n\nAll of it: \`git diff ${range.map((it) => it.slice(0, 12)).join(" ")}\``;
}

/** The pull or merge request that a CI job is running for. A shallow checkout may lack its base. */
export async function pullRequestOf(repo: Repository, commit: string, env: Env): Promise<Origin["pullRequest"]> {
  const eventFile = env.GITHUB_EVENT_PATH;
  const onGitHub = eventFile ? (await import("./github-event.ts")).pullRequestIn(eventFile) : undefined;
  const { title = env.CI_MERGE_REQUEST_TITLE, base } = onGitHub ?? {};
  const branch = env.GITHUB_BASE_REF || env.CI_MERGE_REQUEST_TARGET_BRANCH_NAME;
  const names = [base?.sha, env.CI_MERGE_REQUEST_DIFF_BASE_SHA, branch && `origin/${branch}`, branch].flatMap(
    (it) => it || [],
  );
  for (const name of names) {
    const { code, stdout } = await repo.git.try(["merge-base", "--end-of-options", name, commit]);
    if (code === 0) return { title: title && oneLine(title, 200), base: stdout.toString().trim() };
  }
  return title ? { title: oneLine(title, 200) } : undefined;
}

export async function backgroundOf(repo: Repository, { origin, settings, branch }: State): Promise<string> {
  const { title, base } = origin.pullRequest ?? {};
  const [before, after] = branch.prepared ?? [];
  const parts = [
    origin.pullRequest &&
      `This is a pull request${title ? `, "${title}"` : ""}. Keep its author's intent: do not undo its change to make a check pass. ` +
        "If that change has made a test stale, update the test and say so with `PROPOSE:`.",
    base && (await repo.find(base)) && `It changes:\n\n${await describeChange(repo, { commit: base }, origin, 3000)}`,
    before &&
      after &&
      `\`${oneLine(settings.prepare ?? "", 300)}\` was run first. Keep what it changed, and make the code suit it:\n\n${await describeChange(repo, before, after, 2000)}`,
  ];
  return parts.filter(Boolean).join("\n\n");
}
