import { existsSync, readFileSync, realpathSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import type { Sandbox } from "../../../src/core/agent.ts";
import { until } from "../../support/world.ts";
import { attempt, bash, call, type Options, prepare } from "./harness.ts";

/** The result of one call. */
async function once(name: string, input: unknown, files: Record<string, string> = {}, options: Options = {}) {
  const t = await attempt([call(name, input)], { files, ...options });
  return { ...t, ...t.results()[0] };
}

test.each([
  ["bash", { cmd: "ls" }, "The call is bash({ command, timeout? })"],
  ["read", { path: 3 }, "expected string"],
  ["Grep", {}, "There is no tool Grep. Use bash, read"],
  ["bash", { command: "echo 'open" }, "does not parse"],
  ["bash", { command: "echo out; echo err >&2; exit 3" }, "[Exit status 3]"],
  ["bash", { command: "echo began; sleep 100", timeout: 1 }, "Raise timeout"],
  ["read", { path: "nope" }, "nope does not exist. Use search"],
  ["read", { path: "a", offset: 9 }, "has 2 lines"],
  ["read", { path: "binary" }, "not UTF-8 text"],
  ["read", { path: "/dev/null" }, "not a regular file"],
  ["write", { path: ".", content: "" }, "not a regular file"],
  ["edit", { path: "a", old: "y", new: "" }, "Read the file again"],
  ["edit", { path: "a", old: "x", new: "" }, "occurs 2 times"],
  ["edit", { path: "key", old: "= [secret]", new: "" }, "is a mask"],
  ["write", { path: "key", content: "k = [secret]" }, "is a mask"],
  ["search", { pattern: "(" }, "POSIX extended"],
])("%s %j says how to mend the call", async (name, input, advice) => {
  const files = { a: "x\nx\n", binary: "\0", key: `k = ghp_${"a".repeat(36)}` };
  expect(await once(name, input, files)).toMatchObject({ isError: true, text: expect.stringContaining(advice) });
});

describe("bash", () => {
  test("runs in the working folder, with no secrets, no stdin and no colours", async () => {
    const { text, w } = await once("bash", {
      command: "cat; printf '\\e[31m%s\\e[0m' \"$PWD ${ANTHROPIC_API_KEY-none}\"",
    });
    expect(text).toBe(`${w.repo} none`);
  });

  test("a long result keeps both ends, with the whole in a file that read can open", async () => {
    const t = await attempt(({ step, results }) =>
      step === 1
        ? call("read", { path: /is in (.*)\]$/.exec(results[0].text)![1], offset: 25_000, limit: 1 })
        : ([bash("seq 50000")][step] ?? {}),
    );
    const [long, middle] = t.results();
    expect(long.text).toMatch(/^1\n2\n[^]*left out[^]*\n50000\n/);
    expect(long.text.length).toBeLessThan(8200);
    expect(middle.text).toMatch(/^25000\n/);
  });
});

describe("files", () => {
  test("read pages through a long file without losing a line", async () => {
    const lines = Array.from({ length: 3000 }, (_, n) => `line é ${n}`);
    const t = await attempt(
      ({ step, results }) => {
        const offset = step === 0 ? "1" : /offset (\d+)/.exec(results[0].text)?.[1];
        return offset ? call("read", { path: "a", offset: Number(offset) }) : {};
      },
      { files: { a: `${lines.join("\n")}\n` } },
    );
    expect(t.results()).toHaveLength(3);
    expect(t.results().flatMap(({ text }) => text.replace(/\n\[Lines.*/, "").split("\n"))).toEqual(lines);
  });

  test("read lists a folder, and write makes one", async () => {
    const t = await attempt([call("write", { path: "a/b/c", content: "é" }), call("read", { path: "a" })]);
    expect([t.w.read("a/b/c"), t.results()[1].text]).toEqual(["é", "b/"]);
  });

  test.each([
    ["a b a", { old: "a", new: "$&", all: true }, "$& b $&"],
    ["\uFEFFé\r\nb\r\n", { old: "é\nb", new: "ü\nc" }, "\uFEFFü\r\nc\r\n"],
    ["a\r\nb\r\n", { old: "a", new: "1\n2" }, "1\r\n2\r\nb\r\n"],
    ["a\nb\nc\r\n", { old: "a\nb", new: "1\n2" }, "1\n2\nc\r\n"],
  ])("edit of %j with %j", async (before, input, after) => {
    expect((await once("edit", { path: "a", ...input }, { a: before })).w.read("a")).toBe(after);
  });

  test("edit keeps bytes that are not UTF-8", async () => {
    const { w, run } = await prepare([call("edit", { path: "a", old: "x", new: "y" })]);
    writeFileSync(join(w.repo, "a"), Buffer.from([0xe9, 0x78]));
    await run();
    expect([...readFileSync(join(w.repo, "a"))]).toEqual([0xe9, 0x79]);
  });

  test.each(["../outside", "folder/outside", "dangling", ".git/hooks/pre-commit", "folder/records/x"])(
    "with no sandbox, %s cannot be written",
    async (path) => {
      const { w, run, results } = await prepare([call("write", { path, content: "x" })]);
      symlinkSync(w.base, join(w.repo, "folder"));
      symlinkSync("../outside", join(w.repo, "dangling"));
      await run();
      expect(results()[0].text).toContain("out of bounds");
      expect([existsSync(join(w.base, "outside")), w.exists(path)]).toEqual([false, false]);
    },
  );

  test("the sandbox is asked about where a link leads, and wraps every program", async () => {
    const sandbox: Sandbox = {
      allows: (path) => !realpathSync(path).endsWith("hidden"),
      wrap: (argv) => ["env", "IN=yes", ...argv],
    };
    const calls = [
      { name: "read", input: { path: "link" } },
      { name: "edit", input: { path: "link", old: "x", new: "y" } },
      { name: "search", input: { pattern: "x", path: "link" } },
      { name: "bash", input: { command: "echo $IN" } },
    ];
    const { w, run, results } = await prepare([{ calls }], { files: { hidden: "x" }, job: { sandbox } });
    symlinkSync("hidden", join(w.repo, "link"));
    await run();
    expect(results().map(({ text }) => text)).toEqual([
      ...Array(3).fill(expect.stringContaining("out of bounds")),
      "yes",
    ]);
  });
});

describe("search", () => {
  const files = { ".gitignore": "lib\n", "a.ts": "x\nneedle 1", "src/b.md": "needle 2", "lib/p/c.ts": "needle 3" };

  test.each([
    [{ pattern: "needle [0-9]+" }, "a.ts:2: needle 1\nsrc/b.md:1: needle 2"],
    [{ pattern: "needle", glob: "*.md" }, "src/b.md:1: needle 2"],
    [{ pattern: "needle", path: "src" }, "src/b.md:1: needle 2"],
    [{ pattern: "needle", path: "a.ts" }, "a.ts:2: needle 1"],
    [{ pattern: "needle", path: "lib/p" }, "lib/p/c.ts:1: needle 3"],
    [{ pattern: "needle", glob: "*.{md,ts}" }, "a.ts:2: needle 1\nsrc/b.md:1: needle 2"],
    [{ glob: "*.ts" }, "a.ts"],
    [{ pattern: "--help" }, "Nothing matches."],
  ])("%j", async (input, text) => {
    expect(await once("search", input, files)).toMatchObject({ text, isError: false });
  });

  test("follows the root's ignore rules from a folder below it", async () => {
    const { run, w, results } = await prepare([call("search", {})], { files: { ...files, "src/lib/d": "x" } });
    await run({ cwd: join(w.repo, "src") });
    expect(results()[0].text).toBe("b.md");
  });

  test("leaves out a file that the rules keep from being read", async () => {
    const settings = { permissions: { allow: [], ask: [], deny: ["read(*.md)"] } };
    expect((await once("search", { pattern: "needle" }, files, { settings })).text).toBe("a.ts:2: needle 1");
  });
});

describe("explore", () => {
  const asking = (...questions: string[]) => ({
    calls: questions.map((question) => ({ name: "explore", input: { question } })),
  });

  test("uses the cheaper model, cannot write, and hands back only its answer", async () => {
    const explorer = [call("write", { path: "b", content: "" }), call("read", { path: "a" }), { text: "In a." }];
    const t = await attempt(({ first, step }) => (first === "Where?" ? explorer : [asking("Where?"), {}])[step], {
      files: { a: "long contents" },
      choice: { exploreModel: "claude-haiku-5-5", effort: "max" },
    });
    expect(t.requests[1]).toMatchObject({ model: "claude-haiku-5-5", tools: ["read", "search"] });
    expect([t.requests[1].body.output_config, t.w.exists("b")]).toEqual([{ effort: "medium" }, false]);
    expect(t.requests[4].results).toEqual([{ text: "In a.", isError: false }]);
    expect(JSON.stringify(t.requests[4].body)).not.toContain("long contents");
    expect(t.events.filter(({ type }) => type === "usage")).toHaveLength(5);
  });

  test("reading calls run side by side, and a writing call waits for them", async () => {
    const reply = { calls: [...asking("A", "B").calls, { name: "write", input: { path: "a", content: "" } }] };
    const t = await prepare(async ({ first, step }) => {
      if (first.length > 1) return step === 0 ? reply : {};
      await until(() => t.requests.length === 3, "both questions");
      return { text: `${first} ${t.w.exists("a")}` };
    });
    await t.run();
    expect(t.results().map(({ text }) => text)).toEqual(["A false", "B false", "Wrote a."]);
  });

  test("its failure is a result, and the attempt goes on", async () => {
    const t = await attempt(({ first, step }) =>
      first === "A" ? { error: { status: 404 } } : [asking("A"), {}][step],
    );
    expect([t.ending.kind, t.results()]).toEqual([
      "finished",
      [{ text: expect.stringContaining("no answer"), isError: true }],
    ]);
  });
});
