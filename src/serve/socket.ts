// Serves trainers over TCP, each with a batch of its own.

import { lookup } from "node:dns/promises";
import { once } from "node:events";
import { BlockList, createServer, type Server, type Socket } from "node:net";
import { ConfigError, messageOf, quote, SalticidError } from "../errors.js";
import { encodeFrame, FrameReader, type WireFrame } from "./protocol.js";
import { errorFrame, Session } from "./session.js";

const MOST_CONNECTIONS = 256;
const GREETING_MS = 10_000;
const SHORTEST_TOKEN = 8;

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet("127.0.0.0", 8);
LOOPBACK.addAddress("::1", "ipv6");

/** Resolves once the system has the bytes, after which the kernel's memory may change again. */
function send(socket: Socket, frame: WireFrame): Promise<unknown> {
  socket.cork();
  const written = encodeFrame(frame).map((piece) => new Promise((resolve) => socket.write(piece, resolve)));
  socket.uncork();
  return Promise.all(written);
}

async function converse(socket: Socket, token: string | undefined): Promise<void> {
  const session = new Session({ token, mayReadFiles: false });
  const reader = new FrameReader(session.limitOf);
  const deadline = setTimeout(() => session.greeted || socket.destroy(), GREETING_MS).unref();
  // The loop below hears of a broken connection; so that an error after it is not fatal, it needs a listener.
  socket.on("error", () => {});
  try {
    for await (const chunk of socket.iterator({ destroyOnReturn: false })) {
      reader.push(chunk);
      for (let request = reader.next(); request; request = reader.next())
        await send(socket, await session.handle(request.type, request.payload));
    }
  } catch (error) {
    await send(socket, errorFrame(error));
  } finally {
    clearTimeout(deadline);
    // Closing with bytes unread would reset the connection, and the error might never arrive.
    socket.resume().end();
    setTimeout(() => socket.destroy(), 1000).unref();
    await session.close();
  }
}

function listeningError(cause: NodeJS.ErrnoException, host: string, port: number): SalticidError {
  const remedy = "choose another, or --port 0 for any free one";
  if (cause.code === "EADDRINUSE")
    return new SalticidError("IN_USE", `--port: ${port} is already in use on ${host}; ${remedy}`, { cause });
  if (cause.code === "EACCES") return new ConfigError(["--port"], `this user may not listen on ${port}; ${remedy}`);
  return new ConfigError(["--host"], `expected an address of this machine, got ${quote(host)} (${messageOf(cause)})`);
}

export async function serveSocket(host: string, port: number, token: string | undefined): Promise<Server> {
  if (token !== undefined && token.length < SHORTEST_TOKEN) {
    throw new SalticidError(
      "BAD_ARGUMENT",
      `the token: expected at least ${SHORTEST_TOKEN} characters, got ${token.length}`,
    );
  }
  const { address, family } = await lookup(host).catch(() => {
    throw new ConfigError(["--host"], `expected a name or an address of this machine, got ${quote(host)}`);
  });
  if (token === undefined && !LOOPBACK.check(address, family === 6 ? "ipv6" : "ipv4")) {
    throw new SalticidError(
      "BAD_ARGUMENT",
      `--host ${host} is open to other machines, so it needs a token; set SALTICID_TOKEN`,
    );
  }
  const server = createServer(
    { noDelay: true, keepAlive: true, keepAliveInitialDelay: 30_000, allowHalfOpen: true },
    (socket) => void converse(socket, token),
  );
  server.maxConnections = MOST_CONNECTIONS;
  await once(server.listen(port, address), "listening").catch((error) => {
    throw listeningError(error, host, port);
  });
  return server;
}
