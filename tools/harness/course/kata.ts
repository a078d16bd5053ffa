import { existsSync } from 'node:fs';
import { folders, inProject, readText } from '../project';

/** The learner builds code from a stub, tests code that is given, or repairs it. */
export type Kind = 'build' | 'test' | 'repair';

/** What `kata.json`, beside the stub, may say. */
interface Manifest {
  kind?: Kind;
  /** The titles of its steps. Their specs are in `describe('step 1, <title>')` and so on. */
  steps?: string[];
  /** Its independent functions, which are scored apart. Each step nests `describe('<part>')`. */
  parts?: string[];
  /** Only such a kata's answers may start worker threads. */
  usesThreads?: boolean;
  /** Files and folders of the project that a starter needs only if it has this kata. */
  extras?: string[];
}

/** Paths are relative to the project, with forward slashes, so that they can be shown. */
export class Kata {
  readonly number: string;
  readonly slug: string;
  /** As in `04 bounded-pool`. */
  readonly title: string;
  readonly kind: Kind;
  readonly steps: readonly string[];
  readonly parts: readonly string[];
  readonly usesThreads: boolean;
  readonly extras: readonly string[];
  readonly lessonPath: string;
  readonly hintsPath: string;
  readonly specPath: string;
  /** Of a test kata: the folder of its other right implementations and its bugs. */
  readonly implementationsPath: string;

  /** `id` is as in `04-bounded-pool`. */
  constructor(readonly id: string) {
    const file = `${folders.stubs}/${id}/kata.json`;
    const manifest = (existsSync(inProject(file)) ? JSON.parse(readText(file)) : {}) as Manifest;
    this.number = id.slice(0, 2);
    this.slug = id.slice(3);
    this.title = `${this.number} ${this.slug}`;
    this.kind = manifest.kind ?? 'build';
    // An instructor's own kata from version 1 lists none.
    this.steps = manifest.steps ?? ['all specs'];
    this.parts = manifest.parts ?? [];
    this.usesThreads = manifest.usesThreads ?? false;
    this.extras = manifest.extras ?? [];
    this.lessonPath = `${folders.learner}/${id}/README.md`;
    this.hintsPath = `${folders.learner}/${id}/hints.md`;
    this.specPath = `test/${id}.spec.ts`;
    this.implementationsPath = `test/implementations/${id}`;
  }

  /** The file that the learner writes, or its twin among the solutions or the stubs. */
  answerPath(folder: string = folders.learner): string {
    return `${folder}/${this.id}/${this.slug}${this.kind === 'test' ? '.test' : ''}.ts`;
  }

  /** The code itself. In a test kata it is given, and in any other it is the answer. */
  codePath(folder: string = folders.learner): string {
    return `${folder}/${this.id}/${this.slug}.ts`;
  }
}
