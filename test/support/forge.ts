// As much of GitHub's and GitLab's APIs as gh and glab use for pull requests, on loopback.
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { homedir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import type { World } from "./world.ts";

export const FORGE_TOKEN = "dummy-forge-token-0123";

/** Puts programs that .ci/install-delivery installed on the world's PATH. */
export function install(w: World, ...names: string[]) {
  const tools = process.env.PAWL_TOOLS ?? join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "pawl-tools");
  for (const name of names) w.link(name, join(tools, "delivery/bin", name));
}

export interface Pull {
  head: string;
  base: string;
  title: string;
  body: string;
  draft: boolean;
  closedAt?: string;
  fork?: boolean;
}

function github(pulls: Pull[], { query, variables }: any) {
  const node = (pull: Pull) => ({
    id: `${pulls.indexOf(pull)}`,
    number: pulls.indexOf(pull) + 1,
    url: `http://github.localhost/acme/shop/pull/${pulls.indexOf(pull) + 1}`,
    state: pull.closedAt ? "CLOSED" : "OPEN",
    isDraft: pull.draft,
    headRefName: pull.head,
    headRefOid: pull.closedAt,
    baseRefName: pull.base,
    isCrossRepository: pull.fork,
    headRepositoryOwner: { login: pull.fork ? "other" : "acme" },
  });
  const { input } = variables ?? {};
  if (query.includes("createPullRequest")) {
    const { headRefName: head, baseRefName: base, title, body, draft } = input;
    pulls.push({ head, base, title, body, draft });
    return { createPullRequest: { pullRequest: node(pulls.at(-1)!) } };
  }
  if (query.startsWith("mutation")) {
    const pull = pulls[input.pullRequestId];
    if (query.includes("updatePullRequest")) pull.body = input.body;
    else pull.draft = query.includes("convertPullRequestToDraft");
    return {};
  }
  if (query.includes("pullRequests(")) {
    const nodes = pulls.filter(({ head }) => head === (variables.headBranch ?? variables.headRefName)).map(node);
    return { repository: { pullRequests: { nodes, totalCount: nodes.length } } };
  }
  if (query.includes("projectItems")) return {};
  if (query.includes("pullRequest(")) return { repository: { pullRequest: node(pulls[variables.pr_number - 1]) } };
  const repository = { id: "R", name: "shop", owner: { login: "acme" }, defaultBranchRef: { name: "main" } };
  return query.includes("repository(") ? { repository: { ...repository, viewerPermission: "WRITE" } } : {};
}

function gitlab(pulls: Pull[], method: string, url: URL, input: any) {
  const home = "http://gitlab.localhost/acme/shop";
  const row = (pull: Pull) => ({
    id: pulls.indexOf(pull) + 1,
    iid: pulls.indexOf(pull) + 1,
    web_url: `${home}/-/merge_requests/${pulls.indexOf(pull) + 1}`,
    state: pull.closedAt ? "closed" : "opened",
    title: `${pull.draft ? "Draft: " : ""}${pull.title}`,
    draft: pull.draft,
    sha: pull.closedAt,
    source_branch: pull.head,
    source_project_id: pull.fork ? 2 : 1,
    target_project_id: 1,
  });
  const titled = (title: string) => ({ title: title.replace(/^Draft: /, ""), draft: title.startsWith("Draft: ") });
  const [list, number] = /merge_requests(?:\/(\d+))?$/.exec(url.pathname) ?? [];
  if (!list) {
    const project = { id: 1, path_with_namespace: "acme/shop", default_branch: "main", web_url: home };
    return {
      ...project,
      http_url_to_repo: `${home}.git`,
      merge_requests_enabled: true,
      merge_requests_access_level: "enabled",
    };
  }
  if (method === "POST") {
    pulls.push({
      head: input.source_branch,
      base: input.target_branch,
      body: input.description,
      ...titled(input.title),
    });
    return row(pulls.at(-1)!);
  }
  if (!number) return pulls.filter(({ head }) => head === url.searchParams.get("source_branch")).map(row);
  const pull = pulls[Number(number) - 1];
  if (method === "PUT") Object.assign(pull, { body: input.description }, input.title && titled(input.title));
  return row(pull);
}

/**
 * Makes `origin` a repository on that service, whose git traffic goes to the bare repository at `path`.
 * The server is the CLI's proxy for every address, so nothing leaves the machine.
 */
export async function forgeOf(w: World, cli: "gh" | "glab", path: string) {
  const pulls: Pull[] = [];
  const server = createServer(async (request, response) => {
    const input = JSON.parse((await text(request)) || "{}");
    const known = request.rawHeaders.join().includes(FORGE_TOKEN);
    response.writeHead(known ? 200 : 401, { "content-type": "application/json" });
    if (!known) return response.end('{"message":"Bad credentials"}');
    const url = new URL(request.url!, "http://127.0.0.1");
    const answer = cli === "gh" ? { data: github(pulls, input) } : gitlab(pulls, request.method!, url, input);
    return response.end(JSON.stringify(answer));
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close());
  const proxy = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const host = cli === "gh" ? "github.localhost" : "gitlab.localhost";
  const url = `http://${host}/acme/shop.git`;
  install(w, cli);
  Object.assign(w.env, {
    HTTP_PROXY: proxy,
    HTTPS_PROXY: proxy,
    DO_NOT_TRACK: "1",
    ...(cli === "gh"
      ? { GH_HOST: host, GH_TOKEN: FORGE_TOKEN, GH_TELEMETRY: "false" }
      : {
          GITLAB_HOST: `http://${host}`,
          API_PROTOCOL: "http",
          GITLAB_TOKEN: FORGE_TOKEN,
          GLAB_SEND_TELEMETRY: "false",
        }),
  });
  w.git("config", "--global", `url.${path}.insteadOf`, url);
  w.git("remote", "set-url", "origin", url);
  // glab wants a remote on its host, and sees origin's address only as rewritten.
  if (cli === "glab") w.git("config", "--global", "remote.web.url", `http://${host}/acme/shop`);
  return { pulls, url };
}
