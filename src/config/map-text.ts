// A map drawn as plain text: terrain, and an S where the spider starts.

import { ConfigError, quote, SalticidError } from "../errors.js";
import { type GameMap, resolveMap, TERRAIN, TERRAIN_SYMBOLS } from "./map.js";

/** No terrain is drawn with these, so a spreadsheet's or a typist's separators can simply go. */
const SEPARATORS = /[\s,;|"]/g;

interface Row {
  text: string;
  cells: string;
  line: number;
}

const isSymbol = (cell: string) => `${TERRAIN_SYMBOLS}S`.includes(cell.toUpperCase());

/** Unlike a run of cells, a word has varied letters, or those of a script without capitals. */
const isWord = (letters: string) =>
  /\p{Lo}/u.test(letters) ? new Set(letters).size > 1 : new Set(letters).size > 2 && ![...letters].every(isSymbol);

/** Only what cannot be a row drawn with the wrong symbols. Anything else stays a row, and is checked as one. */
function isTitle({ text, cells }: Row, width: number): boolean {
  const runs = text.match(/\p{L}+/gu) ?? [];
  if (!runs.some(isWord) || cells.includes("..")) return false;
  if (/[^\s,;|"]{2} +[^\s,;|"]{2}/.test(text)) return true;
  const isMostlyLetters = runs.join("").length > cells.length / 2;
  return isMostlyLetters && (/\p{Lu}\p{Ll}{2}|\p{Lo}/u.test(text) || Math.abs(cells.length - width) > 1);
}

/** The rows that are left once titles and their underlines have gone. */
function withoutTitles(rows: readonly Row[], source: string): readonly Row[] {
  const width = rows.at(-1)?.cells.length ?? 0;
  const first = rows.findIndex((row) => !isTitle(row, width));
  const [row, next, third] = rows.slice(first);
  if (first <= 0 || !row) return rows;
  if (!/^([^\p{L}\p{N}])\1+$/u.test(row.cells)) return rows.slice(first);

  // A line of one symbol under a title: its underline, or the top of the map.
  const isGround =
    isSymbol(row.cells.charAt(0)) && ![TERRAIN.narrow, TERRAIN.gap].some((symbol) => row.cells.startsWith(symbol));
  const standsApart = next !== undefined && next.line > row.line + 1 && third?.line === next.line + 1;
  if (isGround && !standsApart) return rows.slice(first);
  if (row.cells.length !== width) return rows.slice(first + 1);
  throw new SalticidError(
    "BAD_FILE",
    `${source}:${row.line}: ${quote(row.cells)} could be the title's underline or the map's first row; remove the underline, or else the title`,
  );
}

/** `source` names the text in messages. */
export function parseMapText(text: string, source: string): GameMap {
  const lines = text
    .split(/\r\n|\r|\n/)
    .map((own, index) => ({ text: own, cells: own.replace(SEPARATORS, ""), line: index + 1 }))
    .filter(({ cells }) => cells !== "");
  const rows = withoutTitles(lines, source);
  try {
    return resolveMap({ terrain: rows.map(({ cells }) => cells) });
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    const row = rows[Number(error.path[1])];
    const mayBeTitle = row && row === rows[0] && /\p{L}/u.test(row.cells) && ![...row.cells].every(isSymbol);
    const hint = mayBeTitle ? "; if this line is a title, remove it" : "";
    throw new SalticidError("BAD_FILE", `${source}${row ? `:${row.line}` : ""}: ${error.problem}${hint}`);
  }
}
