// Pull requests on GitHub and merge requests on GitLab, each through its own CLI.
import { messageOf, Refusal } from "../core/errors.ts";
import { clip } from "../core/text.ts";
import type { Repository } from "../git/repository.ts";
import { onPath } from "../system/files.ts";
import { call, type Remote } from "./remote.ts";

/** GitHub takes 65,536 characters, and glab gets the body as one argument. */
const LONGEST_BODY = 60_000;

export interface Pull {
  id: string | number;
  number: number;
  url: string;
  open: boolean;
  draft: boolean;
  commit: string;
}

export interface Proposal {
  head: string;
  /** Left out, it is the default branch. */
  base?: string;
  title: string;
  body: string;
  draft: boolean;
}

export interface Forge {
  /** Those from this branch, open or not. A fork's branch of the same name does not count. */
  list(head: string): Promise<Pull[]>;
  /** Returns what the CLI printed, which holds the address. */
  create(proposal: Proposal): Promise<string>;
  update(pull: Pull, proposal: Proposal): Promise<void>;
}

type Cli = (args: string[], input?: string) => Promise<string>;

/** In the versions that distributions ship, `gh pr edit` asks for a field that GitHub has removed. */
const SET_BODY = "mutation($input: UpdatePullRequestInput!) { updatePullRequest(input: $input) { clientMutationId } }";

const github = (gh: Cli, api: Cli): Forge => ({
  async list(head) {
    const fields = "--json=id,number,url,state,isDraft,headRefOid,isCrossRepository";
    type Row = Pull & { state: string; isDraft: boolean; headRefOid: string; isCrossRepository: boolean };
    return (JSON.parse(await gh(["list", `--head=${head}`, "--state=all", fields])) as Row[])
      .filter((it) => !it.isCrossRepository)
      .map((it) => ({ ...it, open: it.state === "OPEN", draft: it.isDraft, commit: it.headRefOid }));
  },
  create({ head, base, title, body, draft }) {
    const args = [`--head=${head}`, `--title=${title}`, `--draft=${draft}`, ...(base ? [`--base=${base}`] : [])];
    return gh(["create", ...args, "--body-file=-"], clip(body, LONGEST_BODY));
  },
  async update(pull, { body, draft }) {
    const variables = { input: { pullRequestId: pull.id, body: clip(body, LONGEST_BODY) } };
    const args = ["graphql", `--hostname=${new URL(pull.url).hostname}`, "--input=-"];
    await api(args, JSON.stringify({ query: SET_BODY, variables }));
    if (pull.draft !== draft) await gh(["ready", `${pull.number}`, `--undo=${draft}`]);
  },
});

/** GitLab carries out a line such as `/merge`. */
const description = (body: string): string => `--description=${clip(body, LONGEST_BODY).replaceAll(/^\//gm, "\\/")}`;

const gitlab = (glab: Cli, repository: string): Forge => ({
  async list(head) {
    type Row = Pull & Record<"web_url" | "state" | "sha", string> & Record<"iid" | `${string}_project_id`, number>;
    return (JSON.parse(await glab(["list", `--source-branch=${head}`, "--all", "--output=json"])) as Row[])
      .filter((it) => it.source_project_id === it.target_project_id)
      .map((it) => ({ ...it, number: it.iid, url: it.web_url, open: it.state === "opened", commit: it.sha }));
  },
  create({ head, base, title, body, draft }) {
    const args = [`--source-branch=${head}`, `--title=${title}`, `--draft=${draft}`, description(body), "--yes"];
    return glab(["create", ...args, `--head=${repository}`, ...(base ? [`--target-branch=${base}`] : [])]);
  },
  async update(pull, { body, draft }) {
    const change = pull.draft === draft ? [] : [draft ? "--draft" : "--ready"];
    await glab(["update", `${pull.number}`, description(body), ...change, "--yes"]);
  },
});

/** In `git@github.com-work:acme/shop`, the host is a name in the user's SSH settings, which no CLI can call. */
async function withTrueHost(repo: Repository, url: string): Promise<string> {
  const [, before, host, after] = /^((?:ssh:\/\/)?(?:[^@/:]+@)?)(\w[\w.-]*)((?!:\/\/)[:/].*)$/.exec(url) ?? [];
  if (!host || !(url.startsWith("ssh://") || after?.startsWith(":")) || !onPath("ssh")) return url;
  const settings = await call(repo, "ssh -G failed", ["ssh", "-G", host]).catch(() => []);
  const name = settings.find((line) => line.startsWith("hostname "))?.slice("hostname ".length) ?? host;
  // Both services also answer SSH on port 443, under a name that has no API.
  return `${before}${name.replace(/^(alt)?ssh\.(?=git(hub|lab)\.com$)/, "")}${after}`;
}

/** The remote's address decides. Where that names neither service, the CLI that is installed does. */
export async function openForge({ repo, name }: Remote): Promise<Forge> {
  const written = (await repo.config(`remote.${name}.url`)) ?? "";
  const url = await withTrueHost(repo, written.replace(/(?<=^https?:\/\/)[^/]*@/, ""));
  const named = /^(?:\w+:\/\/)?[^/:]*?(github|gitlab)/.exec(url)?.[1];
  const isGitLab = named ? named === "gitlab" : process.env.GITLAB_CI || (!onPath("gh") && onPath("glab"));
  const [program, noun] = isGitLab ? ["glab", "mr"] : ["gh", "pr"];
  if (!onPath(program)) throw new Refusal(`--pr needs ${program}, which is not installed. Install it, or use --push.`);
  const cli: Cli = async (args, input) => {
    const command = [program, noun, ...args, `--repo=${url}`];
    return (await call(repo, `${program} ${noun} ${args[0]} failed`, command, { input })).join("\n");
  };
  const api: Cli = async (args, input) =>
    (await call(repo, "gh api failed", ["gh", "api", ...args], { input })).join("\n");
  return isGitLab ? gitlab(cli, url) : github(cli, api);
}

/** Finds out, before any money is spent, whether the CLI is there and may see the repository. */
export async function checkForge(remote: Remote, head: string): Promise<void> {
  await (await openForge(remote)).list(head).catch((error: unknown) => {
    throw new Refusal(`--pr cannot see the repository's pull requests. Log in, or use --push.\n${messageOf(error)}`);
  });
}
