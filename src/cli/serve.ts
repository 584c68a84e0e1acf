import { fstatSync } from "node:fs";
import type { AddressInfo } from "node:net";
import { isatty } from "node:tty";
import { ConfigError, SalticidError } from "../errors.js";
import { servePipe } from "../serve/pipe.js";
import { PROTOCOL_VERSION } from "../serve/protocol.js";
import { wholeFlag } from "./flags.js";

function isOpenFile(descriptor: number): boolean {
  try {
    return fstatSync(descriptor).isFile();
  } catch {
    return false;
  }
}

export async function run(flags: { port?: string; host?: string; sharedFd?: string; json?: boolean }): Promise<void> {
  const port = wholeFlag("port", flags.port, 0, 65_535);
  const sharedFile = wholeFlag("shared-fd", flags.sharedFd, 3, 2 ** 20);
  if (port === undefined) {
    if (flags.host !== undefined) throw new ConfigError(["--host"], "expected --port as well");
    if (isatty(0))
      throw new SalticidError(
        "BAD_ARGUMENT",
        "serve talks to a program through pipes, not to a terminal; expected --port, to listen on a socket",
      );
    if (sharedFile !== undefined && !isOpenFile(sharedFile))
      throw new ConfigError(["--shared-fd"], `expected an open file, got ${sharedFile}`);
    if (!(await servePipe(sharedFile))) process.exitCode = 2;
    return;
  }
  if (sharedFile !== undefined) throw new ConfigError(["--shared-fd"], "is for pipes; expected no --port");
  if (flags.host === "") throw new ConfigError(["--host"], 'expected a name or an address of this machine, got ""');
  const { serveSocket } = await import("../serve/socket.js");
  const server = await serveSocket(flags.host ?? "127.0.0.1", port, process.env.SALTICID_TOKEN || undefined);
  const bound = server.address() as AddressInfo;
  console.log(
    flags.json
      ? JSON.stringify({ host: bound.address, port: bound.port, protocol: PROTOCOL_VERSION })
      : `Listening on ${bound.address}:${bound.port}`,
  );
}
