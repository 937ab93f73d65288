// The service files, read by systemd's own checker and by Python's property list parser.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { onPath } from "../../src/system/files.ts";
import { world } from "../support/test-world.ts";
import { ROOT } from "../support/world.ts";

const tools = process.env.PAWL_TOOLS ?? join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "pawl-tools");
const template = (name: string) => join(ROOT, "templates/service", name);

test.runIf(onPath("systemd-analyze"))("systemd accepts the unit, and would say if it did not", async () => {
  const unit = readFileSync(template("pawl.service"), "utf8");
  const w = world({ "good.service": unit, "bad.service": unit.replace("KillMode", "KilMode") });
  w.link("systemd-analyze");
  const verify = (name: string) =>
    w.spawn(["systemd-analyze", "--user", "verify", `./${name}`], { env: { XDG_RUNTIME_DIR: w.base } }).done;
  expect(await verify("good.service")).toMatchObject({ code: 0, stderr: expect.not.stringContaining("good.service") });
  expect((await verify("bad.service")).stderr).toContain("KilMode");
});

test("the launchd agent parses, and its command starts the daemon with the keys and a log", async () => {
  const w = world();
  const program = "import json, plistlib, sys; print(json.dumps(plistlib.load(open(sys.argv[1], 'rb'))))";
  const { json } = await w.spawn([join(tools, "conda/bin/python"), "-c", program, template("pawl.plist")]).done;
  expect(json).toMatchObject({ Label: "pawl", RunAtLoad: true, KeepAlive: { SuccessfulExit: false } });

  for (const folder of ["project", ".local/bin", ".config/pawl"]) mkdirSync(join(w.home, folder), { recursive: true });
  writeFileSync(join(w.home, ".config/pawl/env"), "SOME_KEY=dummy\n");
  writeFileSync(join(w.home, ".local/bin/pawl"), '#!/bin/sh\necho "$1 $SOME_KEY $PWD"\n', { mode: 0o755 });
  await w.spawn(json.ProgramArguments).done;
  expect(readFileSync(join(w.home, "Library/Logs/pawl.log"), "utf8")).toBe(`daemon dummy ${w.home}/project\n`);
});
