import { quote } from "../errors.js";

const isNested = (value: unknown): value is Record<string, unknown> => typeof value === "object" && value !== null;

/** Names the first place where two pieces of plain data differ, if they do. `excused` pairs count as equal. */
export function differenceBetween(
  there: unknown,
  here: unknown,
  excused = (_: unknown, __: unknown) => false,
  path = "",
): string | undefined {
  if (there === here || excused(there, here)) return undefined;
  if (!isNested(there) || !isNested(here) || there.length !== here.length)
    return `${path} is ${quote(there)} there and ${quote(here)} here`;
  for (const key of new Set([...Object.keys(there), ...Object.keys(here)])) {
    const difference = differenceBetween(there[key], here[key], excused, path ? `${path}.${key}` : key);
    if (difference) return difference;
  }
}
