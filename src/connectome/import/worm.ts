// The classes of C. elegans's neurons, which follow from their names.

/** A name is its class, and then a number along the cord, or D or V and L or R where it has such a partner. */
export function wormClasses(names: readonly string[]): (name: string) => string {
  const without = (among: ReadonlySet<string>, ends: string, shortest: number) => (name: string) => {
    const stem = name.slice(0, -1);
    const isPaired = ends.includes(name.slice(-1)) && [...ends].every((end) => among.has(stem + end));
    return isPaired && stem.length >= shortest ? stem : name;
  };
  const withoutSide = without(new Set(names), "LR", 2);
  // RID and RIV are two classes.
  const withoutHalf = without(new Set(names.map(withoutSide)), "DV", 3);
  return (name) => /^(AS|[DV][A-D])\d+$/.exec(name)?.[1] ?? withoutHalf(withoutSide(name));
}
