// A real terminal and a real browser, each with a world's environment.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { chromium, firefox } from "playwright-core";
import { shellWord } from "../../src/core/text.ts";
import { onPath } from "../../src/system/files.ts";
import { CLI, until, type World } from "./world.ts";

function installed(program: string) {
  const path = onPath(program);
  if (!path) throw new Error(`${program} is missing. Run .ci/install-views.`);
  return path;
}

let servers = 0;

/** Runs pawl in a tmux server of its own. Once pawl has ended, the terminal shows `exit` and its status. */
export function terminal(w: World, args: string[], { columns = 80, rows = 40, env = {}, cwd = w.repo } = {}) {
  const socket = join(w.base, `tmux-${servers++}`);
  const tmux = (...words: string[]) =>
    execFileSync(installed("tmux"), ["-u", "-f", "/dev/null", "-S", socket, ...words], {
      env: { ...w.env, LANG: "C.UTF-8", SHELL: "/bin/sh", ...env },
      encoding: "utf8",
    });
  const line = `trap : INT; ${[process.execPath, CLI, ...args].map(shellWord).join(" ")}; echo "exit $?"; sleep 600`;
  tmux("new-session", "-d", "-x", String(columns), "-y", String(rows), "-c", cwd, line);
  /** With the lines that have scrolled away. `-e` keeps the colours. */
  const text = (...flags: string[]) => tmux("capture-pane", "-p", "-S", "-", ...flags).trimEnd();
  return {
    text,
    async shows(pattern: RegExp) {
      const shown = await until(() => [text()].find((it) => pattern.test(it) || /^exit \d/m.test(it)), String(pattern));
      if (!pattern.test(shown)) throw new Error(`pawl ended without showing ${pattern}:\n${shown}`);
      return shown;
    },
    type: (...keys: string[]) => tmux("send-keys", ...keys),
    resize: (width: number) => tmux("resize-window", "-x", String(width)),
    close: () => void tmux("kill-server"),
  };
}

export function browser(w: World, name: "chromium" | "firefox" = "chromium") {
  const env = { ...w.env, PATH: "/usr/bin:/bin" };
  // The distribution's own build, over WebDriver BiDi. Its proxy is a closed port, so it calls nobody.
  const firefoxUserPrefs = {
    "network.proxy.type": 1,
    "network.proxy.socks": "127.0.0.1",
    "network.proxy.socks_port": 9,
  };
  if (name === "firefox")
    return firefox.launch({ channel: "moz-firefox", executablePath: installed("firefox-esr"), firefoxUserPrefs, env });
  const args = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];
  return chromium.launch({ executablePath: installed("chromium"), args, env });
}
