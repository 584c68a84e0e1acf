// Puts the viewer's files in a folder.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { claimFolder } from "../store/claim.js";
import { writeWhole } from "../store/files.js";
import { CATALOGUE_FILE } from "./catalogue.js";
import type { Site } from "./site.js";

export async function exportSite(site: Site, folder: string): Promise<void> {
  const catalogue = site.get(CATALOGUE_FILE) as Uint8Array;
  const { release } = claimFolder(folder, {
    what: "viewer",
    marker: CATALOGUE_FILE,
    isOurs: (name) => site.has(name),
    inspect(refuse) {
      if (!readFileSync(join(folder, CATALOGUE_FILE)).equals(catalogue))
        throw refuse("holds a viewer of something else");
    },
  });
  try {
    for (const [name, bytes] of new Map([[CATALOGUE_FILE, catalogue], ...site]))
      await writeWhole(join(folder, name), bytes);
  } finally {
    release();
  }
}
