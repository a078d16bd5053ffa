import { readText } from '../../harness/project';

type Versions = Record<string, string>;

interface LockedPackage {
  dependencies?: Versions;
  optionalDependencies?: Versions;
  peerDependencies?: Versions;
  peerDependenciesMeta?: Record<string, { optional?: boolean }>;
}

interface Manifest {
  name: string;
  version: string;
  exports: object;
  engines: object;
  allowScripts: object;
  scripts: Versions;
  dependencies: Versions;
}

const project = JSON.parse(readText('package.json')) as Manifest;

function pick(record: Versions, wanted: (key: string) => boolean): Versions {
  return Object.fromEntries(Object.entries(record).filter(([key]) => wanted(key)));
}

/** The entries of the project's lock file that these dependencies need. */
function lockedFor(dependencies: Versions): Record<string, LockedPackage> {
  // A copy of package-lock.json, which npm leaves out of every package.
  const { packages } = JSON.parse(readText('tools/instructor/starter/lock.json')) as {
    packages: Record<string, LockedPackage>;
  };
  const needed = new Set<string>();

  const locate = (name: string, from: string): string | undefined => {
    const place = `${from && `${from}/`}node_modules/${name}`;
    if (place in packages) return place;
    return from
      ? locate(name, from.slice(0, Math.max(0, from.lastIndexOf('/node_modules/'))))
      : undefined;
  };
  const visit = (entry: LockedPackage, from: string): void => {
    const peers = pick(
      entry.peerDependencies ?? {},
      (name) => !entry.peerDependenciesMeta?.[name]?.optional,
    );
    for (const name of Object.keys({
      ...entry.dependencies,
      ...entry.optionalDependencies,
      ...peers,
    })) {
      const place = locate(name, from);
      if (!place || needed.has(place)) continue;
      needed.add(place);
      visit(packages[place], place);
    }
  };
  visit({ dependencies }, '');
  return Object.fromEntries(Object.entries(packages).filter(([place]) => needed.has(place)));
}

/** A package.json and its lock file, with some of the project's scripts and dependencies. */
export function manifestFiles(scriptNames: string[], withoutDependencies: string[]): Versions {
  const { name, version, exports, engines, allowScripts } = project;
  const scripts = {
    preinstall: 'node tools/harness/check-node.cjs',
    ...pick(project.scripts, (script) => scriptNames.includes(script)),
  };
  const dependencies = pick(
    project.dependencies,
    (dependency) => !withoutDependencies.includes(dependency),
  );
  const packages = {
    '': { name, version, hasInstallScript: true, dependencies, engines },
    ...lockedFor(dependencies),
  };
  const asJson = (value: object): string => `${JSON.stringify(value, null, 2)}\n`;
  return {
    'package.json': asJson({
      name,
      version,
      private: true,
      engines,
      exports,
      scripts,
      dependencies,
      allowScripts,
    }),
    'package-lock.json': asJson({ name, version, lockfileVersion: 3, requires: true, packages }),
  };
}
