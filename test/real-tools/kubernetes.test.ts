// The manifests against a real API server, etcd and Job controller on loopback. No kubelet runs: the test ends the pods.
import { generateKeyPairSync } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { request } from "node:https";
import { createServer } from "node:net";
import { homedir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { exitCode, REFUSED } from "../../src/core/result.ts";
import { createWorld, ROOT, until } from "../support/world.ts";

const tools = process.env.PAWL_TOOLS ?? join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "pawl-tools");
const program = (name: string) => join(tools, "kubernetes", "bin", name);
const manifests = (name: string) =>
  parseAllDocuments(readFileSync(join(ROOT, "templates/kubernetes", name), "utf8")).map((it) => it.toJS());

const TOKEN = "dummy-token";
const [CORE, BATCH] = ["/api/v1/namespaces/pawl", "/apis/batch/v1/namespaces/pawl"];
const w = createWorld();
const ca = join(w.base, "certs", "apiserver.crt");
let server = "";

function freePort() {
  return new Promise<number>((resolve) => {
    const probe = createServer().listen(0, "127.0.0.1", () => {
      const { port } = probe.address() as { port: number };
      probe.close(() => resolve(port));
    });
  });
}

function api(method: string, path: string, body?: object) {
  const type = method === "PATCH" ? "application/merge-patch+json" : "application/json";
  const headers = { authorization: `Bearer ${TOKEN}`, "content-type": type };
  return new Promise<any>((resolve, reject) => {
    request(server + path, { method, headers, ca: readFileSync(ca) }, async (response) => {
      const text = Buffer.concat(await response.toArray()).toString();
      const { statusCode: code, headers } = response;
      resolve({ ...(text.startsWith("{") && JSON.parse(text)), code, warning: headers.warning });
    })
      .on("error", reject)
      .end(body && JSON.stringify(body));
  });
}

const create = (path: string, body: object) => api("POST", `${path}?fieldValidation=Strict`, body);

beforeAll(async () => {
  if (!existsSync(program("etcd"))) throw new Error("Run .ci/install-kubernetes first.");
  const [client, peer, port] = await Promise.all([freePort(), freePort(), freePort()]);
  const etcd = `http://127.0.0.1:${client}`;
  server = `https://127.0.0.1:${port}`;
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  w.write({
    key: privateKey.export({ type: "pkcs1", format: "pem" }).toString(),
    tokens: `${TOKEN},test,1,system:masters\n`,
    kubeconfig: JSON.stringify({
      clusters: [{ name: "c", cluster: { server, "certificate-authority": ca } }],
      users: [{ name: "u", user: { token: TOKEN } }],
      contexts: [{ name: "x", context: { cluster: "c", user: "u" } }],
      "current-context": "x",
    }),
  });
  const start = (name: string, flags: Record<string, string | number>) =>
    w.spawn([program(name), ...Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`)]);
  start("etcd", {
    "listen-client-urls": etcd,
    "advertise-client-urls": etcd,
    "listen-peer-urls": `http://127.0.0.1:${peer}`,
  });
  const apiServer = start("kube-apiserver", {
    "etcd-servers": etcd,
    "bind-address": "127.0.0.1",
    "advertise-address": "127.0.0.1",
    "endpoint-reconciler-type": "none",
    "secure-port": port,
    "cert-dir": join(w.base, "certs"),
    "token-auth-file": "tokens",
    "service-account-key-file": "key",
    "service-account-signing-key-file": "key",
    "service-account-issuer": server,
    "disable-admission-plugins": "ServiceAccount",
  });
  await until(async () => {
    if (apiServer.child.exitCode !== null) throw new Error(apiServer.seen.stderr);
    return (await api("GET", "/readyz").catch(() => undefined))?.code === 200;
  }, "the API server");
  start("kube-controller-manager", {
    kubeconfig: "kubeconfig",
    controllers: "job-controller",
    "secure-port": 0,
    "leader-elect": "false",
  });
  const labels = { "pod-security.kubernetes.io/enforce": "restricted" };
  expect((await create("/api/v1/namespaces", { metadata: { name: "pawl", labels } })).code).toBe(201);
});
afterAll(() => w.remove());

async function podsOf(job: string, count: number) {
  return until(async () => {
    const { items } = await api("GET", `${CORE}/pods?labelSelector=batch.kubernetes.io/job-name=${job}`);
    return items.length >= count && items;
  }, `${count} pods of ${job}`);
}

function end(pod: any, code: number, conditions: object[] = []) {
  const state = { terminated: { exitCode: code, finishedAt: "2020-01-01T00:00:00Z" } }; // So no back-off is left to wait.
  const containerStatuses = [{ name: "pawl", state, image: "", imageID: "", ready: false, restartCount: 0 }];
  const status = { phase: code === 0 ? "Succeeded" : "Failed", containerStatuses, conditions };
  return api("PATCH", `${CORE}/pods/${pod.metadata.name}/status`, { status });
}

const codeOf = (outcome: any, signal?: any) => exitCode({ outcome, signal, reason: "" });
const statusOf = async (job: string) => (await api("GET", `${BATCH}/jobs/${job}`)).status;

test("the Indexed Job gives up where another try would not help, and retries the rest", async () => {
  const [list, job] = manifests("indexed-job.yaml");
  expect(list.data.list.trim().split("\n")).toHaveLength(job.spec.completions);
  expect(await create(`${CORE}/configmaps`, list)).toMatchObject({ code: 201, warning: undefined });
  const final = ["done", "ceiling", "stuck", "needs-person"].map((outcome) => codeOf(outcome));
  const codes = [...final, codeOf("broken"), REFUSED, codeOf("interrupted", "SIGTERM"), 137];
  job.spec.completions = codes.length;
  expect(await create(`${BATCH}/jobs`, job)).toMatchObject({ code: 201, warning: undefined });

  const note = (pod: any, key: string) => pod.metadata.annotations[`batch.kubernetes.io/job-${key}`];
  for (const pod of await podsOf("pawl-sweep", codes.length)) {
    const code = codes[note(pod, "completion-index")];
    await end(pod, code, code === 137 ? [{ type: "DisruptionTarget", status: "True" }] : []);
  }
  const retries = (await podsOf("pawl-sweep", codes.length + 4)).filter((pod: any) => pod.status.phase === "Pending");
  const counted = retries.map((pod: any) => [note(pod, "completion-index"), note(pod, "index-failure-count")]);
  expect(Object.fromEntries(counted)).toEqual({ 4: "1", 5: "1", 6: "1", 7: "0" });
  await expect
    .poll(() => statusOf("pawl-sweep"), { timeout: 60_000 })
    .toMatchObject({ completedIndexes: "0", failedIndexes: "1-3" });
});

test("the CronJob's Job retries a refusal under the same name, and fails at a ceiling", async () => {
  const [cronJob] = manifests("cronjob.yaml");
  expect(await create(`${BATCH}/cronjobs`, cronJob)).toMatchObject({ code: 201, warning: undefined });
  await create(`${BATCH}/jobs`, { ...cronJob.spec.jobTemplate, metadata: { name: "tonight" } });
  await end((await podsOf("tonight", 1))[0], REFUSED);
  const retry = (await podsOf("tonight", 2)).find((pod: any) => pod.status.phase === "Pending");
  await end(retry, codeOf("ceiling"));
  const failed = await until(async () => (await statusOf("tonight")).conditions?.[0]);
  expect(failed.reason).toBe("PodFailurePolicy");
});

test("the server refuses a misspelt field", async () => {
  const [cronJob] = manifests("cronjob.yaml");
  const refused = await create(`${BATCH}/cronjobs`, { ...cronJob, spec: { ...cronJob.spec, timezone: "Etc/UTC" } });
  expect(refused).toMatchObject({ code: 400, message: expect.stringContaining("timezone") });
});
