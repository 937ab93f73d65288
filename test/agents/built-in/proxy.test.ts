import { get } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { proxyFor } from "../../../src/system/http.ts";
import { openProxy } from "../../../src/system/sandbox/proxy.ts";
import { companyProxy } from "../../support/company-proxy.ts";
import { startModelServer } from "../../support/model-server.ts";
import { QUICK } from "../../support/scripted.ts";
import { serve } from "../../support/serve.ts";
import { enter, world } from "../../support/test-world.ts";
import { bash, prepare } from "./harness.ts";

test.each([
  ["https://api.example.com", "", "http://secure:1"],
  ["http://api.example.com", "", "http://plain:2"],
  ["http://localhost:11434", "", undefined],
  ["https://api.example.com", "*", undefined],
  ["https://api.example.com", "other.org, example.com", undefined],
  ["https://api.example.com", ".EXAMPLE.com:443", undefined],
  ["https://api.example.com", "example.com:8443,ample.com,", "http://secure:1"],
  ["http://[::1]:8080", "::1", undefined],
])("%s with NO_PROXY=%s goes through %s", (url, NO_PROXY, address) => {
  expect(proxyFor(url, { HTTPS_PROXY: "http://secure:1", http_proxy: "plain:2", NO_PROXY })?.address).toBe(address);
});

test("the model, an MCP server, the webhook and the traces are all reached through the proxy", async () => {
  const others = await Promise.all([0, 1, 2].map(() => startModelServer([])));
  const [mcp, webhook, traces] = others.map(({ url }) => url);
  const w = world({ "pawl.yaml": JSON.stringify({ mcp: { docs: { url: mcp } }, notify: { webhook } }) });
  const model = await serve(w, [bash("touch fixed")]);
  const proxy = await companyProxy();
  Object.assign(w.env, { HTTP_PROXY: `http://me:dummy@${proxy.host}`, OTEL_EXPORTER_OTLP_ENDPOINT: traces });
  const { json } = await w.pawl("run", "--json", "--agent", "anthropic", "--no-sandbox", ...QUICK);
  for (const server of others) server.close();
  expect(json.outcome).toBe("done");
  expect(new Set(proxy.seen)).toEqual(new Set([model.url, mcp, webhook, traces].map((url) => new URL(url).host)));
  expect(new Set(proxy.logins)).toEqual(new Set([`Basic ${btoa("me:dummy")}`]));
});

test.each(["socks5://127.0.0.1:1080", "a proxy that cannot get through"])(
  "%s is named, and costs nothing",
  async (what) => {
    const { run, spent, close, w } = await prepare([]);
    close();
    vi.stubEnv("ANTHROPIC_BASE_URL", w.env.ANTHROPIC_BASE_URL.replace("http:", "https:"));
    vi.stubEnv("HTTPS_PROXY", what.includes("://") ? what : (await companyProxy()).host);
    expect(await run()).toEqual({ kind: "broken", reason: expect.stringContaining("the proxy in HTTPS_PROXY") });
    expect(spent.costUsd).toBe(0);
  },
);

test("a host that the sandbox lists is reached through the user's proxy, and no other is", async () => {
  const [server, company] = [await startModelServer([]), await companyProxy()];
  onTestFinished(() => server.close());
  enter(world());
  vi.stubEnv("HTTP_PROXY", company.host);
  const own = openProxy([{ name: "listed.invalid" }], process.env.TMPDIR!);
  onTestFinished(() => own.close());
  const { port } = new URL(server.url);
  const status = (name: string) =>
    new Promise((resolve, reject) => {
      const options = { socketPath: join(own.folder, "proxy"), path: `http://${name}:${port}/count_tokens` };
      get(options, (response) => resolve(response.resume().statusCode)).on("error", reject);
    });
  expect([await status("listed.invalid"), await status("other.invalid")]).toEqual([200, 403]);
  expect(company.seen).toEqual([`listed.invalid:${port}`]);
});
