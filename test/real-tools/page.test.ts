import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { browser } from "../support/displays.ts";
import { BREAK_NEGATE, CALC, FIX_ADD, FIX_DOUBLE, replace, runWith, usage, write } from "../support/scripted.ts";
import { world } from "../support/test-world.ts";

test("the page loads nothing, shows markup as text, and works by keyboard, in the dark and when narrow", async () => {
  const w = world(CALC);
  const markup = `</pre></details><script>document.title="x"</script><img src=x>"'`;
  const spend = usage({ costUsd: 0.5, inputTokens: 10 });
  await runWith(w, [
    `${FIX_ADD}; ${write("a.html", `${markup}\u202e\n`)}; cat a.html; ${spend}`,
    `${BREAK_NEGATE}; echo DONE >> STATUS.md`,
    `${replace("src/calc.mjs", "=> +a", "=> -a")}; ${FIX_DOUBLE}`,
  ]);
  const path = join(w.base, "report.html");
  await w.pawl("report", "--html", path);
  const chromium = await browser(w);
  onTestFinished(() => chromium.close());
  const page = await chromium.newPage();
  const seen: string[] = [];
  page.on("request", (request) => seen.push(request.url())).on("console", (message) => seen.push(message.text()));
  await page.goto(pathToFileURL(path).href);
  expect([await page.title(), await page.locator("script, img").count()]).toEqual(["Done: r · pawl", 0]);

  const strip = page.locator("tr", { hasText: "negate" }).getByRole("img");
  expect(await strip.getAttribute("aria-label")).toBe("passed at start to 1, failed at 2, passed at 3");
  for (const name of ["Failures by iteration, from 2 to 0", "Dollars spent"])
    expect(await page.getByRole("img", { name }).isVisible()).toBe(true);

  // Following the link to the false claim opens the rejected attempt.
  const broke = page.locator("#attempt-2 .added");
  expect(await broke.isVisible()).toBe(false);
  await page.getByRole("link", { name: "False claims" }).press("Enter");
  await broke.waitFor();
  expect(await broke.innerText()).toContain("=> +a");
  await page.locator(".attempt > summary").first().press("Enter");
  await page.locator("#attempt-1 ol").waitFor();
  expect(await page.locator("#attempt-1 .diff").innerText()).toContain(`+${markup}\\u{202e}`);
  expect(await page.locator("#attempt-1 ol").innerText()).toContain(markup);

  const background = () => page.evaluate("getComputedStyle(document.body).backgroundColor");
  expect(await background()).toBe("rgb(255, 255, 255)");
  await page.emulateMedia({ colorScheme: "dark" });
  expect(await background()).toBe("rgb(17, 20, 24)");
  await page.setViewportSize({ width: 380, height: 700 });
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBeLessThanOrEqual(380);
  const label = await page.locator("svg:visible text").first().boundingBox();
  expect(label?.height).toBeGreaterThan(10);
  expect(seen).toEqual([pathToFileURL(path).href]);
});

test.each(["chromium", "firefox"] as const)(
  "in %s, a reviewer gets from the first screen to a test's edit",
  async (name) => {
    const w = world(CALC);
    const overrule = replace("test/calc.test.mjs", "(2), 4", "(2), 6");
    await runWith(w, [`${FIX_ADD}; ${overrule}; seq 9000 > a.lock; echo PROPOSE: it triples >> STATUS.md`]);
    const { stdout } = await w.pawl("report", "--html");
    const opened = await browser(w, name);
    onTestFinished(() => opened.close());
    const page = await opened.newPage({ viewport: { width: 390, height: 844 } });
    await page.goto(/file:\S+/.exec(stdout)![0]);
    const bottom = Number(await page.evaluate('document.querySelector(".questions").getBoundingClientRect().bottom'));
    expect(bottom).toBeLessThan(844);
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBeLessThanOrEqual(390);

    const [old, now] = await Promise.all(["removed", "added"].map((it) => page.locator(`.sides .${it}`).boundingBox()));
    expect([old!.y, old!.x < now!.x]).toEqual([now!.y, true]);
    const lock = page.locator("#file-2 .added").first();
    expect(await lock.isVisible()).toBe(false);
    await page.getByRole("link", { name: "a.lock" }).click();
    await lock.waitFor({ timeout: 10_000 });
  },
);
