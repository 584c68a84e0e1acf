// A map drawn as plain text: terrain, and an S where the spider starts.

import { ConfigError, SalticidError } from "../errors.js";
import { type GameMap, resolveMap, TERRAIN_SYMBOLS } from "./map.js";

/** No terrain is drawn with these, so a spreadsheet's or a typist's separators can simply go. */
const SEPARATORS = /[\s,;|"]/g;

/** Mostly words, unlike a row with a slip of the finger in it. */
function isTitle(cells: string): boolean {
  const symbols = [...cells.toUpperCase()];
  return symbols.filter((symbol) => !`${TERRAIN_SYMBOLS}S`.includes(symbol)).length > Math.max(1, symbols.length / 3);
}

/** `source` names the text in messages. */
export function parseMapText(text: string, source: string): GameMap {
  const rows = text
    .split(/\r\n|\r|\n/)
    .map((line, index) => ({ cells: line.replace(SEPARATORS, ""), line: index + 1 }))
    .filter(({ cells }) => cells !== "");
  rows.splice(
    0,
    Math.max(
      0,
      rows.findIndex(({ cells }) => !isTitle(cells)),
    ),
  );
  try {
    return resolveMap({ terrain: rows.map(({ cells }) => cells) });
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    const line = rows[Number(error.path[1])]?.line;
    throw new SalticidError("BAD_FILE", `${source}${line ? `:${line}` : ""}: ${error.problem}`);
  }
}
