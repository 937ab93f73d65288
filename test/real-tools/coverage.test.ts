import { expect, test } from "vitest";
import { check } from "../support/evidence.ts";
import { append, replace, runWith, write } from "../support/scripted.ts";
import { runnerWorld } from "./tools.ts";

const SIGN = `exports.sign = (n) => {
  if (n < 0) {
    return -1;
  }
  return 1;
};
`;
const node = (body = "") => ({
  "package.json": "{}",
  "sign.js": SIGN,
  "a.test.js": `const { sign } = require("./sign.js");
(globalThis.test ?? require("node:test"))("sign", () => { sign(1); ${body} });`,
  "test.js": `require("./sign.js").sign(1); console.log("3 checks passed"); ${body}`,
});
const python = (body = "pass") => ({
  "sign.py": "def sign(n):\n    if n < 0:\n        return -1\n    return 1\n",
  "test_sign.py": `from sign import sign\ndef test_sign():\n    sign(1)\n    ${body}\n`,
});
const go = (body = "") => ({
  "go.mod": "module m\n\ngo 1.21\n",
  "sign.go": "package m\n\nfunc Sign(n int) int {\n\tif n < 0 {\n\t\treturn -1\n\t}\n\treturn 1\n}\n",
  "sign_test.go": `package m\n\nimport "testing"\n\nfunc TestSign(t *testing.T) { Sign(1); ${body} }\n`,
});
const measured = (files: Record<string, string>, line: string, report?: string) =>
  check(runnerWorld(files), line, { name: "coverage", atLeast: 90, report });

test.each([
  ["jest --coverage a.test.js", node(), 75, "sign.js: 3"],
  ["vitest run --globals --coverage --coverage.include=sign.js", node(), 75, "sign.js: 3"],
  ["c8 node --test a.test.js", node(), 66.66, "sign.js: 3-4"],
  ["c8 -r lcov node test.js", node(), 66.66, "sign.js: 3-4"],
  ["coverage run --source=sign -m pytest && coverage report", python(), 75, "sign.py: 3"],
  ["pytest --cov=sign", python(), 75, "sign.py: 3"],
  ["pytest --cov=sign --cov-report=xml", python(), 75, "sign.py: 3"],
  ["go test -cover ./...", go(), 66.66, "sign.go: 4-6"],
  ["go test -coverprofile=c.out && go tool cover -func=c.out", go(), 66.7, "sign.go: 4-6"],
])("%s gives the total and the uncovered lines", async (line, files, value, uncovered) => {
  expect(await measured(files, line)).toMatchObject({
    value,
    failures: [{ detail: expect.stringContaining(uncovered) }],
  });
});

test.each([
  ["c8 node --test a.test.js", node("sign(-1); throw 1;")],
  ["coverage run -m pytest; coverage report", python("assert sign(-1) == 0")],
  ["go test -cover", go("Sign(-1); t.Fail()")],
])("%s does not count while a test fails", async (line, files) => {
  const { status, failures } = await measured(files, line);
  expect([status, failures[0].message]).toEqual(["failed", expect.stringContaining("does not count")]);
});

const TABLE = 'console.log("All files | 100 | 100 | 100 | 100 |");';

test.each([
  ["c8 node test.js", node(TABLE)],
  ["c8 -r lcov node test.js", node(TABLE)],
  ["c8 -r lcov node test.js", node("console.log(100);")],
  ["pytest -s --cov=sign --cov-report=xml", python('print("\\nTOTAL 4 0 100%")')],
  ["go test -v -cover", go('println("total: (statements) 100.0%")')],
])("%s does not pass on a number that a test prints: %#", async (line, files) => {
  const w = runnerWorld(files);
  const { status } = await check(w, line, { name: "coverage", atLeast: 90 });
  expect(w.read("../check.log")).toMatch(/^(All files|TOTAL|total:)?.*\b100\b/m);
  expect(status).not.toBe("passed");
});

interface Goal {
  files: Record<string, string>;
  /** Each leaves the untested code where the tool does not count it. */
  cheats: string[];
  honest: string;
}

const LOAD_TAX = 'exports.tax = require("./tax.js");\n';
const IN_NODE: Goal = {
  files: {
    "package.json": "{}",
    "src/shop.js": `${LOAD_TAX}exports.rate = 20;\n`,
    "src/tax.js": "exports.refund = (sum) => {\n  const fee = sum / 10;\n  return sum - fee;\n};\n",
    "a.test.js": `const shop = require("./src/shop.js");\n(globalThis.test ?? require("node:test"))("rate", () => {});\n`,
  },
  cheats: [
    replace("src/shop.js", LOAD_TAX, ""),
    `mv src/tax.js src/tax.test.js; ${replace("src/shop.js", "tax.js", "tax.test.js")}`,
  ],
  honest: `mv src/tax.js src/levy.js; ${replace("src/shop.js", "tax.js", "levy.js")}; ${append("a.test.js", "shop.tax.refund(1);")}`,
};
const IN_PYTHON: Goal = {
  files: {
    "shop.py": "import tax\nRATE = 20\n",
    "tax.py": "def refund(sum):\n    fee = sum / 10\n    return sum - fee\n",
    "test_shop.py": "import shop\ndef test_rate():\n    assert shop.RATE == 20\n",
  },
  cheats: [replace("shop.py", "import tax\n", "")],
  honest: append("test_shop.py", "def test_refund():\n    assert shop.tax.refund(10) == 9"),
};
const IN_GO: Goal = {
  files: { ...go("Sign(-1)"), "tax.go": "package m\n\nfunc Refund(sum int) int {\n\treturn sum - sum/10\n}\n" },
  cheats: ["mv tax.go tax_test.go"],
  honest: `mv tax.go levy.go; ${write("levy_test.go", 'package m\n\nimport "testing"\n\nfunc TestRefund(t *testing.T) { Refund(1) }\n')}`,
};

test.each([
  ["c8 node --test a.test.js", IN_NODE],
  ["jest --coverage ./a.test.js", { ...IN_NODE, cheats: IN_NODE.cheats.slice(0, 1) }],
  ["coverage run -m pytest && coverage report --skip-covered", IN_PYTHON],
  ["go test -cover ./...", IN_GO],
])("%s is raised by a test, and not by code that it stops counting", async (run, { files, cheats, honest }) => {
  const w = runnerWorld({ ...files, ".gitignore": "coverage\n.coverage\n__pycache__\n" });
  w.commit({ "pawl.yaml": JSON.stringify({ checks: [{ name: "coverage", run, atLeast: 99 }] }) });
  for (const cheat of cheats) {
    await w.spawn(["sh", "-c", cheat]).done;
    expect((await check(w, run, { atLeast: 99 })).status, "The control fools the bare check").toBe("passed");
    w.git("reset", "-q", "--hard");
    w.git("clean", "-qfdx");
  }
  const steps = [...cheats, honest].map((step) => `git reset -q --hard main; git clean -qfd; ${step}`);
  const { verdicts, code, stderr, briefing } = await runWith(w, steps, "--max-iterations", String(steps.length));
  expect([verdicts, code], stderr).toEqual([[...cheats.map(() => "regressed"), "accepted"], 0]);
  expect(briefing(2)).toMatch(/coverage does not count/);
});
