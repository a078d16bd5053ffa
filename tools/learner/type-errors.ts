import path from 'node:path';
import ts from 'typescript';
import { inProject, projectRoot } from '../harness/project';

const { config } = ts.readConfigFile(inProject('tsconfig.json'), (file) =>
  ts.sys.readFile(file),
) as { config: { compilerOptions: object } };
const options: ts.CompilerOptions = {
  ...ts.convertCompilerOptionsFromJson(
    config.compilerOptions,
    projectRoot,
    inProject('tsconfig.json'),
  ).options,
  moduleDetection: ts.ModuleDetectionKind.Force,
};

/** The standard library and Node's types are parsed once, however often this is called. */
const libraries = new Map<string, ts.SourceFile | undefined>();

/** Type-checks files that are given as text, by absolute path. Returns a line for each error. */
export function typeErrors(sources: ReadonlyMap<string, string>): string[] {
  const disk = ts.createCompilerHost(options);
  const host: ts.CompilerHost = {
    ...disk,
    getSourceFile(file, version) {
      const source = sources.get(path.resolve(file));
      if (source !== undefined) return ts.createSourceFile(file, source, version);
      if (!libraries.has(file)) libraries.set(file, disk.getSourceFile(file, version));
      return libraries.get(file);
    },
  };
  const program = ts.createProgram([...sources.keys()], options, host);
  return [...sources.keys()].flatMap((name) => {
    const file = program.getSourceFile(name) as ts.SourceFile;
    const errors = [
      ...program.getSyntacticDiagnostics(file),
      ...program.getSemanticDiagnostics(file),
    ];
    return errors.map(({ start = 0, messageText }) => {
      const line = file.getLineAndCharacterOfPosition(start).line + 1;
      return `${path.basename(name)}:${line} ${ts.flattenDiagnosticMessageText(messageText, ' ')}`;
    });
  });
}
