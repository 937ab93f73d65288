import { describe, expect, test } from "vitest";
import { forgeOf } from "../support/forge.ts";
import { remoteOf } from "../support/remote.ts";
import { QUICK, scripted } from "../support/scripted.ts";
import { world } from "../support/test-world.ts";

describe.each(["gh", "glab"] as const)("%s", (cli) => {
  async function project(files = {}) {
    const w = world(files);
    const remote = remoteOf(w);
    return { w, remote, ...(await forgeOf(w, cli, remote.path)) };
  }

  test("a run has one pull request, which is a draft until it is done and is not reopened", async () => {
    const { w, remote, pulls } = await project();
    w.git("checkout", "-q", "-b", "feature");
    w.git("push", "-q", "origin", "feature");
    const fork = { head: "pawl/r", base: "main", title: "A fork's", body: "", draft: false, fork: true };
    pulls.push({ ...fork });
    const agent = scripted(w, "touch a", "touch fixed");
    const flags = ["--name=r", "--pr", "--json", "--max-iterations=1", ...QUICK, ...agent.flags];
    const first = await w.pawl("run", "Mend it\n/merge", ...flags);
    expect(first.json.notices).toEqual([expect.stringMatching(/^Pull request: http:\S+\/2$/)]);
    expect(pulls[1]).toMatchObject({ head: "pawl/r", base: "feature", title: "pawl: Mend it", draft: true });
    expect(pulls[1].body).toContain("ceiling");

    const { json } = await w.pawl("resume", "r", "--json", "--max-iterations=2");
    expect(json.notices).toEqual(first.json.notices);
    expect(pulls).toEqual([
      fork,
      expect.objectContaining({ draft: false, body: expect.stringContaining(json.commit.slice(0, 8)) }),
    ]);
    if (cli === "glab") expect(pulls[1].body).not.toMatch(/^\//m);
    expect(remote.git("log", "-1", "--format=%B", "refs/pawl/r/state")).not.toContain("Pawl-Lease");

    pulls[1].closedAt = json.commit;
    expect((await w.pawl("resume", "r", "--json")).json.notices).toEqual(first.json.notices);
    expect(pulls).toHaveLength(2);
  });

  test("a job's runs share one pull request, until a person commits on it", async () => {
    const { w, remote, pulls } = await project({ "pawl.yaml": "jobs: { nightly: { pr: true } }\n" });
    const agent = scripted(w, "touch fixed", "touch a", "touch fixed b");
    const night = async (name: string) =>
      (await w.pawl("run", "--job=nightly", `--name=${name}`, "--max-iterations=1", "--json", ...QUICK, ...agent.flags))
        .json;
    await night("one");
    expect(pulls).toMatchObject([{ head: "pawl-job/nightly", base: "main", draft: false }]);
    // Otherwise the next night would start from this fix, and be done.
    w.git("branch", "-D", "pawl/one");
    const { commit } = await night("two");
    expect([pulls.length, pulls[0].draft, remote.git("rev-parse", "pawl-job/nightly")]).toEqual([1, true, commit]);

    const theirs = remote.git("commit-tree", "-p", commit, "-m", "Theirs", `${commit}^{tree}`);
    remote.git("update-ref", "refs/heads/pawl-job/nightly", theirs);
    expect((await night("three")).notices.join()).toContain("someone else's commits");
    expect([pulls.length, pulls[0].draft, remote.git("rev-parse", "pawl-job/nightly")]).toEqual([1, true, theirs]);
  });

  test("a missing or refused login is found before an agent starts, and no work means no pull request", async () => {
    const { w, remote, pulls } = await project();
    const agent = scripted(w, "");
    const run = (...flags: string[]) => w.pawl("run", "--pr", "--max-iterations=1", ...QUICK, ...agent.flags, ...flags);
    const name = cli === "gh" ? "GH_TOKEN" : "GITLAB_TOKEN";
    const token = w.env[name];
    for (const wrong of ["", "dummy-wrong-token"]) {
      w.env[name] = wrong;
      expect(await run()).toMatchObject({ code: 2, stderr: expect.stringContaining("Log in") });
    }
    expect([agent.calls(), remote.refs()]).toEqual([0, ["refs/heads/main"]]);
    w.env[name] = token;
    expect([(await run("--json")).json.notices.join(), pulls]).toEqual([expect.stringContaining("nothing landed"), []]);
  });
});
