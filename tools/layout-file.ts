// Writes the kernel's records, enums and exports as TypeScript, so that they are declared only once.

import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import {
  Class,
  Enum,
  type EnumDeclaration,
  type FunctionPrototype,
  type Program,
  PropertyPrototype,
} from "assemblyscript";

/** The targets that are not builds of the world, each with its entry point. */
export const OWN_ENTRIES: Record<string, string> = {
  spiking: "assembly/connectome/index",
  hexapod: "assembly/hexapod/index",
};

function describeRecord(record: Class): string {
  const fields = [...(record.members?.values() ?? [])]
    .filter((member) => member instanceof PropertyPrototype)
    .flatMap((member) => member.instance ?? [])
    .filter(({ memoryOffset }) => memoryOffset >= 0)
    .map(({ name, memoryOffset, type }) => {
      const stored = type.isReference || type.toString() === "usize" ? "u32" : type.toString();
      return `  ${name}: { offset: ${memoryOffset}, type: "${stored}" },\n`;
    });
  const stride = Math.ceil(record.nextMemoryOffset / 8) * 8;
  return `export const ${record.name} = {\n  $bytes: ${stride},\n${fields.join("")}} as const;\n`;
}

function describeEnum(enumeration: Enum): string {
  const members = (enumeration.declaration as EnumDeclaration).values.map(
    ({ name, initializer }, index) => `${name.text}: ${initializer?.range.toString() ?? index}`,
  );
  return `export const ${enumeration.name} = { ${members.join(", ")} } as const;\n`;
}

function describeExport([name, element]: [string, object]): string {
  const parameters = (element as FunctionPrototype).functionTypeNode.parameters.map(
    ({ name }) => `${name.text}: number`,
  );
  return `  ${name}(${parameters.join(", ")}): number;\n`;
}

export function writeLayoutFile(program: Program, entry: string, path: string): void {
  const files = [...program.filesByName.values()].filter(({ source }) => !source.isLibrary);
  const declarations = files.flatMap((file) =>
    [...(file.members?.values() ?? [])]
      .filter((element) => element.file === file)
      .flatMap((element) => {
        if (element instanceof Enum) return describeEnum(element);
        const instance = program.instancesByName.get(element.internalName);
        return instance instanceof Class ? describeRecord(instance) : [];
      }),
  );
  const exports = [...(program.filesByName.get(entry)?.exports ?? [])].map(describeExport);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(
    path,
    `// Generated from assembly/ by the build. Do not edit.\n\n${declarations.join("\n")}\nexport interface Exports {\n${exports.join("")}}\n`,
  );
}
