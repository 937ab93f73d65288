// Subscriptions, with made-up tokens: the real CLI finds the user's login from its private home.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { attempt, spendOf, writeHome } from "../support/cli-job.ts";
import { CLIS, worldWith } from "./clis.ts";

const [claude, codex, , opencode] = CLIS;

test("Claude Code uses the saved login, and its dollars are marked as an estimate", async () => {
  const { w, server } = await worldWith(claude, []);
  delete w.env.ANTHROPIC_API_KEY;
  const tokens = { accessToken: "dummy-access", refreshToken: "dummy-refresh", expiresAt: Date.now() + 86_400_000 };
  const claudeAiOauth = { ...tokens, scopes: ["user:inference"], subscriptionType: "max" };
  writeHome(w, { ".claude/.credentials.json": { claudeAiOauth } });
  const { ending, events } = await attempt(w, { use: "claude", model: claude.model });
  expect(await ending).toEqual({ kind: "finished" });
  expect(server.requests[0].headers.authorization).toBe("Bearer dummy-access");
  expect(spendOf(events)).toMatchObject({ costUsd: claude.replyCost, estimated: true });
});

test("a token that Codex refreshes reaches the user's own login", async () => {
  const jwt = (claims: object) => `e30.${Buffer.from(JSON.stringify(claims)).toString("base64url")}.eA`;
  const id_token = jwt({ "https://api.openai.com/auth": { chatgpt_plan_type: "plus", chatgpt_account_id: "a" } });
  const fresh = { id_token, access_token: jwt({ exp: 4e9 }), refresh_token: "dummy-refresh-2" };
  const issuer = createServer((request, response) =>
    response.writeHead(request.url === "/token" ? 200 : 404).end(JSON.stringify(fresh)),
  );
  await new Promise<void>((resolve) => issuer.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void issuer.close());
  const url = `http://127.0.0.1:${(issuer.address() as AddressInfo).port}`;

  const { w, server } = await worldWith(codex, []);
  const read = (name: string) => readFileSync(join(w.home, ".codex", name), "utf8");
  w.env.CODEX_REFRESH_TOKEN_URL_OVERRIDE = `${url}/token`;
  const config = read("config.toml").replace(/env_key.*/, "requires_openai_auth = true");
  const tokens = { id_token, access_token: jwt({ exp: 1 }), refresh_token: "dummy-refresh-1", account_id: "a" };
  writeHome(w, {
    ".codex/config.toml": `chatgpt_base_url = "${url}"\n${config}`,
    ".codex/auth.json": { auth_mode: "chatgpt", tokens, last_refresh: "2020-01-01T00:00:00Z" },
  });
  const { ending, events } = await attempt(w, { use: "codex", model: codex.model });
  expect(await ending).toEqual({ kind: "finished" });
  expect(server.requests[0].headers.authorization).toBe(`Bearer ${fresh.access_token}`);
  expect(JSON.parse(read("auth.json")).tokens).toEqual({ ...fresh, account_id: "a" });
  expect(spendOf(events)).toMatchObject({ costUsd: codex.replyCost, estimated: true });
});

test("an apiKeyHelper that reads hidden files works in the sandbox", async () => {
  const { w, server } = await worldWith(claude, [{ calls: [claude.shell("touch fixed; cat ~/.ssh/vault")] }]);
  delete w.env.ANTHROPIC_API_KEY;
  writeHome(w, {
    ".claude/settings.json": { apiKeyHelper: "sh ~/.claude/key.sh" },
    ".claude/key.sh": "cat ~/.ssh/vault",
    ".ssh/vault": "dummy-helper-key-1",
  });
  expect((await w.pawl("doctor")).stdout).toMatch(/^ok +claude .*apiKeyHelper/m);
  const { json } = await w.pawl("run", "--json", "--agent", "claude", "--check", "test -e fixed");
  expect(json.outcome).toBe("done");
  expect(server.requests[0].headers.authorization).toBe("Bearer dummy-helper-key-1");
  expect(server.requests[1].results[0].text).toContain("No such file");
});

test("Claude Code signs its requests to Bedrock with the keys in ~/.aws", async () => {
  const { w } = await worldWith(claude, []);
  const signatures: string[] = [];
  const bedrock = createServer((request, response) => {
    signatures.push(request.headers.authorization ?? "");
    response.writeHead(400).end('{"message":"Scripted."}');
  });
  await new Promise<void>((resolve) => bedrock.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void bedrock.close());
  const url = `http://127.0.0.1:${(bedrock.address() as AddressInfo).port}`;
  Object.assign(w.env, { CLAUDE_CODE_USE_BEDROCK: "1", ANTHROPIC_BEDROCK_BASE_URL: url, AWS_ENDPOINT_URL: url });
  writeHome(w, { ".aws/credentials": "[default]\naws_access_key_id=DUMMYID\naws_secret_access_key=dummy\n" });
  w.commit({ "pawl.yaml": "sandbox: { network: false }" });
  await w.pawl("run", "--agent", "claude", "--check", "false", "--max-iterations", "1");
  expect(signatures).toContainEqual(expect.stringContaining("Credential=DUMMYID/"));
});

test("OpenCode bills its saved key before the one in the environment, as pawl says", async () => {
  const { w, server } = await worldWith(opencode, []);
  writeHome(w, { ".local/share/opencode/auth.json": { anthropic: { type: "api", key: "dummy-saved-key" } } });
  const flags = ["--agent", "opencode", "--model", opencode.model, "--check", "false", "--max-iterations", "1"];
  expect((await w.pawl("run", ...flags)).stdout).toContain("key that `opencode auth login` saved");
  expect(server.requests[0].headers["x-api-key"]).toBe("dummy-saved-key");
});
