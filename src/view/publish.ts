// Puts the viewer's files in a folder.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { OutputFolder } from "../store/folder.js";
import { CATALOGUE_FILE } from "./catalogue.js";
import type { Site } from "./site.js";

const VIEWER = { format: "salticid viewer", version: 1, name: "viewer", marker: CATALOGUE_FILE };

export async function exportSite(site: Site, path: string): Promise<void> {
  const read = (name: string) => site.get(name)?.() as Uint8Array;
  // A damaged bundle is refused before anything is written.
  for (const name of site.keys()) read(name);
  const catalogue = read(CATALOGUE_FILE);
  const writes = [...site.keys()].filter((name) => name !== CATALOGUE_FILE);
  const request = {
    kind: { ...VIEWER, editable: writes },
    writes,
    inspect(refuse: (reason: string) => Error) {
      if (readFileSync(join(path, CATALOGUE_FILE)).equals(catalogue)) return true;
      throw refuse("holds a viewer of something else");
    },
    recognises: (name: string, bytes: Buffer) => bytes.equals(read(name)),
  };
  await OutputFolder.use(path, request, async (folder) => {
    for (const name of [CATALOGUE_FILE, ...writes]) await folder.write(name, read(name));
    await folder.finish({}, writes);
  });
}
