import { join } from "node:path";
import { expect, test } from "vitest";
import { glob } from "../../src/system/glob.ts";
import { append, runWith, write } from "../support/scripted.ts";
import { toolWorld } from "./tools.ts";

const WHEEL = {
  "handy.py": "ONE = 1",
  "handy-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: handy\nVersion: 1",
  "handy-1.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any",
  "handy-1.dist-info/RECORD": "",
};

test.each([
  ["requirements.txt", append("requirements.txt", "handy")],
  ["pyproject.toml", append("pyproject.toml", 'dependencies = ["handy"]')],
])(
  "a package installed by hand stays out of the user's environment, and counts once %s lists it",
  async (_, declare) => {
    const w = toolWorld({
      ".gitignore": ".venv",
      "requirements.txt": "",
      "pyproject.toml": "[project]\n",
      "app.py": "n = 0",
    });
    w.commit();
    w.write(Object.fromEntries(Object.entries(WHEEL).map(([name, text]) => [`../wheel/${name}`, text])));
    const zip = "cd ../wheel && python3 -m zipfile -c ../handy-1-py3-none-any.whl *";
    expect((await w.spawn(["sh", "-c", `python3 -m venv .venv && ${zip}`]).done).code).toBe(0);
    Object.assign(w.env, { PIP_NO_INDEX: "1", PIP_FIND_LINKS: w.base });
    const steps = [`pip install handy && ${write("app.py", "from handy import ONE as n")}`, `${declare}; touch fixed`];
    const run = await runWith(w, steps, "--check", "python -c 'import app'", "--check", "test -f fixed");
    expect(run.verdicts).toEqual(["regressed", "accepted"]);
    expect(run.briefing(2)).toContain("by hand (handy-1)");
    expect([run.code, run.calls(), glob(join(w.repo, ".venv"), "lib/*/site-packages/handy*")]).toEqual([0, 2, []]);
  },
);
