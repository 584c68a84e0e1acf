import { once } from "node:events";
import { createReadStream, readdirSync } from "node:fs";
import { createServer } from "node:http";
import { basename, join } from "node:path";

/** Every file beneath a folder, by its name alone. */
export const filesIn = (folder) =>
  new Map(readdirSync(folder, { recursive: true }).map((path) => [basename(path), join(folder, path)]));

/** Serves those files on loopback while `work`, which is given the address, runs. */
export async function withMirror(folder, work) {
  const paths = filesIn(folder);
  const server = createServer(({ url }, response) => createReadStream(paths.get(basename(url))).pipe(response));
  await once(server.listen(0, "127.0.0.1"), "listening");
  return work(`http://127.0.0.1:${server.address().port}`).finally(() => server.close());
}
