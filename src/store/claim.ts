// Claims a folder for one piece of work. A folder that is refused is left untouched.

import { existsSync, mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { SalticidError } from "../errors.js";
import { writeFailure } from "./files.js";
import { LOCK_FILE, lockFolder } from "./lock.js";

export interface Tenancy<Held> {
  /** Such as "sweep". */
  what: string;
  /** The file that is written first, and says what the folder is for. */
  marker: string;
  /** Whether this work writes a file of that name. */
  isOurs(name: string): boolean;
  /** Reads the work that the folder holds, and throws a refusal unless it is this same work. */
  inspect(refuse: (reason: string) => Error): Held;
}

const withoutTemporarySuffix = (name: string) => name.replace(/\.\d+$/, "");
const HARMLESS = [LOCK_FILE, "lost+found", ".DS_Store"];

const isLeftover = (name: string, isOurs: Tenancy<unknown>["isOurs"]) =>
  withoutTemporarySuffix(name) !== name && isOurs(withoutTemporarySuffix(name));

/** Makes the folder if need be, and removes what killed writes left in it. */
export function tidyFolder(folder: string, isOurs: Tenancy<unknown>["isOurs"]): void {
  mkdirSync(folder, { recursive: true });
  for (const name of readdirSync(folder)) if (isLeftover(name, isOurs)) rmSync(join(folder, name));
}

function look<Held>(folder: string, { what, marker, isOurs, inspect }: Tenancy<Held>): Held | undefined {
  const refuse = (reason: string) =>
    new SalticidError(
      "BAD_ARGUMENT",
      `${folder} ${reason}; expected a new or empty folder, or one with this same ${what}`,
    );
  if (!existsSync(folder)) return undefined;
  if (!statSync(folder).isDirectory()) throw refuse("is a file");
  if (existsSync(join(folder, marker))) return inspect(refuse);
  const foreign = readdirSync(folder).find((name) => !isLeftover(name, isOurs) && !HARMLESS.includes(name));
  if (foreign) throw refuse(`holds other files, such as ${foreign}`);
  return undefined;
}

export function claimFolder<Held>(folder: string, tenancy: Tenancy<Held>): { held: Held | undefined; release(): void } {
  look(folder, tenancy);
  try {
    mkdirSync(folder, { recursive: true });
  } catch (cause) {
    throw writeFailure(folder, cause);
  }
  const release = lockFolder(folder);
  try {
    const held = look(folder, tenancy);
    tidyFolder(folder, tenancy.isOurs);
    return { held, release };
  } catch (error) {
    release();
    throw error;
  }
}
