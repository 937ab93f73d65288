import { expect, test } from "vitest";
import { credentialsIn, isDotenv } from "../../src/system/secret-files.ts";
import { secretOf, secretsIn } from "../../src/system/secrets.ts";

const RANDOM = "9f8e7d6c5b4a39281706f5e4";

test("dotenv files are told from their examples and from code", () => {
  const files = [".env", "apps/api/.env.local", ".envrc", "prod.env", ".dev.vars", "prod.tfvars"];
  expect([...files, ".env.example", "example.env", "env.ts", "environment"].filter(isDotenv)).toEqual(files);
});

test.each([
  ["AUTH_URL", "http://localhost:3000", false],
  ["OAUTH_TOKEN_URL", "https://id.example.com/oauth2/token", false],
  ["COOKIE_NAME", "session_id_v2", false],
  ["AUTH_URL", `https://example.com/${RANDOM}`, true],
  ["AUTH_HOST", "https://me:pass-1234@example.com", true],
  ["SLACK_WEBHOOK", "https://example.com/hook", true],
  ["DB_PASSWORD", "nested-1a2b3c4d", true],
])("%s=%s is a secret: %s", (name, value, expected) => {
  expect(secretOf(name, value) !== undefined).toBe(expected);
});

test.each([
  [".env", `API_TOKEN=${RANDOM}`, true],
  ["credentials.json", `{"client_secret": "${RANDOM}"}`, true],
  [".netrc", `machine example.com login me password ${RANDOM}`, true],
  [".git-credentials", `https://me:${RANDOM}@example.com`, true],
  ["config/master.key", `${RANDOM}\n`, true],
  ["store.p12", "0\0\u0001", true],
  [".env.test", "API_TOKEN=test-token-0123456789\nPORT=3000", false],
  ["secret.yaml", "token: {{ .Values.token }}", false],
  ["public.key", "-----BEGIN PUBLIC KEY-----\nQUJD\n-----END PUBLIC KEY-----", false],
  ["app.js", `const cacheKey = "${RANDOM}"`, false],
])("%s with %j holds credentials: %s", (path, text, expected) => {
  expect(credentialsIn(path, text).length > 0).toBe(expected);
});

test.each([
  ["RSA PRIVATE KEY", "Proc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00\n\n"],
  ["PGP PRIVATE KEY BLOCK", "\n"],
])("a %s is a secret", (kind, headers) => {
  expect(secretsIn(`-----BEGIN ${kind}-----\n${headers}${"QUJD".repeat(20)}\n-----END ${kind}-----`)).toHaveLength(1);
});
