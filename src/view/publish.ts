// Puts the viewer's files in a folder.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { OutputFolder } from "../store/folder.js";
import { CATALOGUE_FILE } from "./catalogue.js";
import type { Site } from "./site.js";

const VIEWER = { format: "salticid viewer", version: 1, name: "viewer", marker: CATALOGUE_FILE };

export async function exportSite(site: Site, path: string): Promise<void> {
  const catalogue = site.get(CATALOGUE_FILE) as Uint8Array;
  const writes = [...site.keys()].filter((name) => name !== CATALOGUE_FILE);
  const request = {
    kind: { ...VIEWER, editable: writes },
    writes,
    inspect(refuse: (reason: string) => Error) {
      if (readFileSync(join(path, CATALOGUE_FILE)).equals(catalogue)) return true;
      throw refuse("holds a viewer of something else");
    },
    recognises: (name: string, bytes: Buffer) => bytes.equals(site.get(name) as Uint8Array),
  };
  await OutputFolder.use(path, request, async (folder) => {
    for (const name of [CATALOGUE_FILE, ...writes]) await folder.write(name, site.get(name) as Uint8Array);
    await folder.finish({}, writes);
  });
}
