// The way out of a sandbox whose network is limited. pawl listens on Unix sockets that only one program's sandbox
// shows, and a bridge inside offers them as loopback ports: an HTTP proxy, and each listed loopback port as itself.
import { closeSync, mkdtempSync, openSync } from "node:fs";
import { createServer as createHttpServer, request } from "node:http";
import { connect, createServer, type Server, type Socket } from "node:net";
import { join } from "node:path";
import { type Duplex, pipeline } from "node:stream";
import { Refusal } from "../../core/errors.ts";
import { connectThrough, proxyFor } from "../http.ts";

const LINUX = process.platform === "linux";
const LOOPBACK = ["localhost", "127.0.0.1", "::1"];
/** A program without capabilities cannot listen below this port. */
const FIRST_FREE_PORT = 1024;

/** Takes the sockets' folder. Prints the proxy's port and closes stdout once every port listens. */
const BRIDGE = `const fs = require("fs"), net = require("net");
process.chdir(process.argv[1]);
for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(signal, () => {});
const offer = (name, host) => new Promise((resolve) => {
  const server = net.createServer({ allowHalfOpen: true }, (near) => {
    const far = net.connect({ path: "./" + name, allowHalfOpen: true });
    near.on("error", () => far.destroy()).pipe(far).on("error", () => near.destroy()).pipe(near);
  });
  server.on("error", resolve).listen(Number(name) || 0, host, () => resolve(server.address().port));
});
const ports = fs.readdirSync(".").filter(Number).flatMap((name) => [offer(name, "127.0.0.1"), offer(name, "::1")]);
Promise.all(ports).then(() => offer("proxy", "127.0.0.1")).then((port) => {
  fs.writeSync(1, String(port));
  fs.closeSync(1);
  fs.openSync("/dev/null", "w"); // Or a socket would become descriptor 1, which Node cannot close.
});`;

const START = `port=$(NODE_OPTIONS= "$1" -e "$2" "$3" </dev/null 2>/dev/null &)
[ -n "$port" ] || { echo "pawl: the sandbox's network bridge did not start" >&2; exit 126; }
url=http://127.0.0.1:$port
export HTTP_PROXY="$url" HTTPS_PROXY="$url" http_proxy="$url" https_proxy="$url" NO_PROXY="$4" no_proxy="$4" NODE_USE_ENV_PROXY=1
unset ALL_PROXY all_proxy
shift 4
exec "$@"`;

export interface Host {
  name: string;
  /** Undefined stands for every port. */
  port?: number;
}

export interface Proxy {
  /** Holds the sockets. The program must be able to read it. */
  folder: string;
  /** To go before the command, inside the sandbox. */
  prefix: string[];
  close(): void;
}

export function hostIn(text: string): Host | undefined {
  const [, name, address, port] = /^(?:((?:\*\.)?[\w.-]+?)\.?|\[([\da-f:]+)\])(?::(\d{1,5}))?$/i.exec(text) ?? [];
  if (!(name ?? address) || Number(port) > 65_535) return undefined;
  return { name: String(name ?? address).toLowerCase(), port: port ? Number(port) : undefined };
}

export function parseHost(text: string): Host {
  const host = hostIn(text);
  if (host) return host;
  throw new Refusal(`sandbox.network has "${text}". Write a host like example.com, *.example.com or localhost:5432.`);
}

export function admits(hosts: readonly Host[], { name, port }: Host): boolean {
  const matches = (pattern: string): boolean =>
    pattern.startsWith("*.")
      ? name.endsWith(pattern.slice(1))
      : pattern === name || (LOOPBACK.includes(pattern) && LOOPBACK.includes(name));
  return hosts.some((host) => matches(host.name) && (host.port ?? port) === port);
}

const ignore = (): void => undefined;

/** A listed host is reached through the user's own proxy, if there is one. Loopback is this machine's. */
async function reach({ name, port = 443 }: Host, scheme: "http" | "https"): Promise<Socket> {
  const target = `${name.includes(":") ? `[${name}]` : name}:${port}`;
  const proxy = LOOPBACK.includes(name) ? undefined : proxyFor(`${scheme}://${target}`);
  if (proxy) return connectThrough(proxy, target);
  return new Promise((resolve, reject) => {
    const far = connect({ host: name, port, allowHalfOpen: true }, () => resolve(far)).on("error", reject);
  });
}

async function tunnel(near: Duplex, host: Host, onConnect: () => void = ignore): Promise<void> {
  near.on("error", ignore);
  try {
    const far = await reach(host, "https");
    far.on("error", () => near.destroy());
    if (near.destroyed) return void far.destroy();
    near.on("close", () => far.destroy());
    onConnect();
    near.pipe(far).pipe(near);
  } catch {
    near.destroy();
  }
}

function httpProxy(hosts: readonly Host[]): Server {
  const refusal = (host: string): string => `pawl's sandbox does not allow ${host}. Add it to sandbox.network.\n`;
  const admitted = (text: string): Host | undefined => [hostIn(text)].find((host) => host?.port && admits(hosts, host));
  const server = createHttpServer({ requestTimeout: 0 }, (incoming, outgoing) => {
    const url = URL.parse(incoming.url ?? "");
    const host = url?.protocol === "http:" ? admitted(`${url.hostname}:${url.port || 80}`) : undefined;
    if (!url || !host) return void outgoing.writeHead(403).end(refusal(url?.host ?? "this address"));
    const headers = { ...incoming.headers, host: url.host };
    const createConnection = (_: unknown, made: (error: Error | null, socket: Socket) => void): undefined =>
      void reach(host, "http").then(
        (socket) => made(null, socket),
        () => outgoing.destroy(),
      );
    const onward = request(url, { method: incoming.method, headers, createConnection }, (answer) =>
      pipeline(answer, outgoing.writeHead(answer.statusCode ?? 502, answer.rawHeaders), ignore),
    );
    incoming.pipe(onward).on("error", () => outgoing.destroy());
    outgoing.on("close", () => onward.destroy());
  });
  return server.on("connect", ({ url = "" }, near, head) => {
    const host = admitted(url);
    if (!host) return void near.on("error", ignore).end(`HTTP/1.1 403 Forbidden\r\n\r\n${refusal(url)}`);
    near.unshift(head);
    void tunnel(near, host, () => near.write("HTTP/1.1 200 Connection Established\r\n\r\n"));
  });
}

/** Listens at once, in a new folder below `parent`. It does not keep pawl alive. */
export function openProxy(hosts: readonly Host[], parent: string): Proxy {
  const folder = mkdtempSync(join(parent, "net-"));
  const handle = openSync(folder, "r");
  const shortWay = LINUX ? `/proc/self/fd/${handle}` : folder; // A socket's path may have only about 100 bytes.
  const local = LINUX ? hosts.filter(({ name }) => LOOPBACK.includes(name)) : []; // Seatbelt leaves loopback open.
  const bridged = local.filter(({ port = 0 }) => port >= FIRST_FREE_PORT);
  const servers = new Map<string, Server>([["proxy", httpProxy(hosts)]]);
  for (const host of bridged) {
    const server = createServer({ allowHalfOpen: true }, (near) => void tunnel(near, host));
    servers.set(String(host.port), server);
  }
  const connections = new Set<Duplex>();
  for (const [name, server] of servers) {
    server.on("connection", (socket) => connections.add(socket.on("close", () => connections.delete(socket))));
    server.on("error", ignore).listen(join(shortWay, name)).unref();
  }
  const direct = bridged.length === local.length ? LOOPBACK.join(",") : "";
  return {
    folder,
    prefix: ["/bin/sh", "-c", START, "sh", process.execPath, BRIDGE, folder, direct],
    close() {
      for (const server of servers.values()) server.close();
      for (const socket of connections) socket.destroy();
      closeSync(handle);
    },
  };
}
