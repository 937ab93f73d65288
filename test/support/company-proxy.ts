import { createServer, request } from "node:http";
import { type AddressInfo, connect } from "node:net";
import { onTestFinished } from "vitest";

/** An HTTP proxy on loopback that leads only to loopback. `seen` has each target's host and port. */
export async function companyProxy() {
  const seen: string[] = [];
  const logins: (string | undefined)[] = [];
  const server = createServer((incoming, response) => {
    const { host, port, pathname: path } = new URL(incoming.url!);
    const { method, headers } = incoming;
    seen.push(host);
    logins.push(headers["proxy-authorization"]);
    const onward = request({ host: "127.0.0.1", port, path, method, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode!, answer.headers)),
    );
    incoming.pipe(onward.on("error", () => response.destroy()));
  }).on("connect", (incoming, client) => {
    seen.push(incoming.url!);
    logins.push(incoming.headers["proxy-authorization"]);
    const onward = connect(Number(incoming.url!.split(":")[1]), "127.0.0.1", () => {
      client.write("HTTP/1.1 200 OK\r\n\r\n");
      onward.pipe(client).pipe(onward);
    });
    onward.on("error", () => client.end("HTTP/1.1 502 Bad Gateway\r\n\r\n"));
    client.on("error", () => onward.destroy());
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => server.close().closeAllConnections());
  return { host: `127.0.0.1:${(server.address() as AddressInfo).port}`, seen, logins };
}
