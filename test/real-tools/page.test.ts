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

  // The first stop is the link to the false claim, and following it opens the rejected attempt.
  const broke = page.locator("#attempt-2 .added");
  expect(await broke.isVisible()).toBe(false);
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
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
  expect(seen).toEqual([pathToFileURL(path).href]);
});
