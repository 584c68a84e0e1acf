// Puts the viewer's files on a loopback server.

import { once } from "node:events";
import { createServer, type Server } from "node:http";
import { extname } from "node:path";
import { messageOf, SalticidError } from "../errors.js";
import type { Site } from "./site.js";

const TYPES: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".css": "text/css",
  ".js": "text/javascript",
  ".json": "application/json",
  ".wasm": "application/wasm",
};

export async function serveSite(site: Site, port: number): Promise<Server> {
  const server = createServer(({ method, url = "", headers }, response) => {
    const name = url.split("?")[0]?.slice(1) || "index.html";
    // Another site could point its own name at this address, and so read what is being shown.
    const isOurs = /^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/i.test(headers.host ?? "");
    let file: Uint8Array | undefined;
    try {
      file = isOurs && (method === "GET" || method === "HEAD") ? site.get(name)?.() : undefined;
    } catch {
      return void response.writeHead(500, "The folder is damaged; salticid verify says where").end();
    }
    const type = file ? (TYPES[extname(name)] ?? "application/octet-stream") : "text/plain";
    response.writeHead(file ? 200 : isOurs ? 404 : 403, {
      "Content-Type": type,
      "X-Content-Type-Options": "nosniff",
      "Cache-Control": "no-store",
    });
    response.end(file ?? "Not here");
  });
  await once(server.listen(port, "127.0.0.1"), "listening").catch((cause) => {
    const message = `could not serve on 127.0.0.1:${port}: ${messageOf(cause)}; expected another --port, or none`;
    throw new SalticidError("IN_USE", message, { cause });
  });
  return server;
}
