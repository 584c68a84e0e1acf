// An AssemblyScript compiler plug-in with two duties: honour `@inline` in a function's doc comment,
// and publish the kernel's layout to the host.

import { FunctionDeclaration, Node, type Parser, type Program } from "assemblyscript";
import { OWN_ENTRIES, writeLayoutFile } from "./layout-file.js";

export default class KernelTransform {
  /** Set by the compiler. */
  declare program: Program;

  /** The decorator itself is not valid TypeScript on a plain function, so no linter could read the file. */
  afterParse(parser: Parser): void {
    for (const source of parser.sources.filter(({ isLibrary }) => !isLibrary)) {
      for (const statement of source.statements) {
        if (!(statement instanceof FunctionDeclaration)) continue;
        const { range } = statement;
        if (!/@inline\s*\*\/\s*$/.test(source.text.slice(Math.max(0, range.start - 40), range.start))) continue;
        statement.decorators = [Node.createDecorator(Node.createIdentifierExpression("inline", range), null, range)];
      }
    }
  }

  afterCompile(): void {
    const { program } = this;
    const [target, entry] = Object.entries(OWN_ENTRIES).find(([, own]) => program.filesByName.has(own)) ?? [];
    if (entry) writeLayoutFile(program, entry, `src/engine/generated/${target}.ts`);
    // Every build of the world has the same layout, and the full one has every record.
    else if (program.options.globalAliases?.get("WITH_REWARD_COMPONENTS") === "1")
      writeLayoutFile(program, "assembly/index", "src/engine/generated/layout.ts");
  }
}
