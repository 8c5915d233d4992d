import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { decodeText, distinct, isTree } from '../../../shared/data.ts';
import { PoolwardenError } from '../../../shared/errors.ts';
import { parseDocuments } from '../../../shared/yaml.ts';
import { digestOfFile, isLarge, type Untouched } from '../large-files.ts';

/** The digest of each file that something reads, by its path from the top of the overlay. */
export type Inputs = Record<string, string>;

/** What is known about the files around one side of a change. */
export interface Surroundings {
  untouched: Untouched;
  /** The tops of the checkout and of its copies. Undefined without Git. */
  trees?: string[];
  /** The folders of the submodules that could not be filled. Undefined without Git. */
  absent?: string[];
  /** For a base from Git: the ignored files that the checkout has in this folder, and a way to copy one. */
  ignored?: { namesIn(folder: string): string[]; borrow(path: string): boolean };
  /** For a base: the real paths that the proposal has read. The very same file says nothing about the past. */
  ofProposal?: Set<string>;
}

const NOT_COMPARABLE = 'not comparable';
const WAY_OUT = /(?:\.\.\/)+[\w.@-][^\n"']*/g;
/** Under these keys, a text is no path, even if a folder has that name. */
const NAMING_KEYS = ['apiVersion', 'kind', 'name', 'namespace'];

/** Finds the files that the parts of one overlay may read. Where it cannot know, it takes more. */
export class InputFinder {
  /** All that was found so far. */
  readonly all: Inputs = {};
  readonly realPaths = new Set<string>();
  /** The ignored files that were copied from the checkout. */
  readonly borrowed: string[] = [];
  readonly top: string;
  readonly around: Surroundings;

  constructor(top: string, around: Surroundings) {
    this.top = top;
    this.around = around;
  }

  nameOf(path: string): string {
    return relative(this.top, path) || '.';
  }

  has(path: string): boolean {
    if (!existsSync(path) && this.around.ignored?.borrow(path)) this.borrowed.push(path);
    return existsSync(path);
  }

  isFolder(path: string): boolean {
    return this.has(path) && statSync(path).isDirectory();
  }

  /** Notes one file. For a folder, it notes only where that really is. */
  note(path: string, inputs: Inputs = {}): Inputs {
    const name = this.nameOf(path);
    const { absent, ofProposal } = this.around;
    // Without Git, what a base lacks outside its folder was just not given.
    const digest = this.has(path)
      ? this.digestOf(path)
      : ofProposal && !absent && name.startsWith('../') && NOT_COMPARABLE;
    if (digest) for (const each of [inputs, this.all]) each[name] = digest;
    return inputs;
  }

  private digestOf(path: string): string {
    const real = realpathSync(path);
    if (!statSync(real).isFile()) return `at ${this.nameOf(real)}`;
    this.realPaths.add(real);
    const { untouched, ofProposal } = this.around;
    return untouched.markOf(real) ?? (ofProposal?.has(real) ? NOT_COMPARABLE : digestOfFile(real));
  }

  /** The files that kustomize's own settings name. */
  filesNamedIn(settings: unknown, folder: string): Inputs {
    const inputs: Inputs = {};
    for (const path of pathsIn(settings, folder)) if (!this.isFolder(path)) this.note(path, inputs);
    return inputs;
  }

  /** For the settings of a tool that is not run: each file and folder that they name, and all that those lead to. */
  allNamedIn(settings: unknown, folder: string, inputs: Inputs = {}): Inputs {
    for (const path of pathsIn(settings, folder)) this.follow(path, folder, inputs);
    return inputs;
  }

  /** `home` is the folder in which the tool runs. */
  follow(path: string, home: string, inputs: Inputs): Inputs {
    if (Object.hasOwn(inputs, this.nameOf(path))) return inputs;
    if (this.has(path) && !this.isNear(path, home)) {
      for (const each of [inputs, this.all])
        each[this.nameOf(path)] = this.around.ofProposal ? NOT_COMPARABLE : 'not read';
      return inputs;
    }
    this.note(path, inputs);
    if (this.isFolder(path)) {
      // Helm takes any file among the templates for a manifest.
      const isRead = (each: string): boolean => basename(each) !== 'README.md' || each.includes('/templates/');
      for (const each of this.entriesOf(path).filter(isRead)) this.follow(each, home, inputs);
      return inputs;
    }
    const ways = (textOf(path).match(WAY_OUT) ?? []).flatMap((line) => [line.trim(), ...wordsOf(line)]);
    const targets = ways
      .filter((way) => /^\.\.\/.*\w/.test(way))
      .flatMap((way) => [dirname(path), home].map((from) => resolve(from, unglobbed(way))));
    for (const target of distinct(targets)) if (this.has(target)) this.follow(target, home, inputs);
    return inputs;
  }

  /** A guess at what a tool reads stays in the checkout. Without Git, it stays in or beside the overlay and `home`. */
  isNear(path: string, home: string): boolean {
    const real = `${realpathSync(path)}${sep}`;
    const isBelow = (folder: string): boolean => real.startsWith(`${folder}${sep}`);
    const isBeside = (folder: string): boolean => isBelow(dirname(folder)) && real !== `${dirname(folder)}${sep}`;
    return this.around.trees?.some(isBelow) ?? [this.top, home].some(isBeside);
  }

  entriesOf(folder: string): string[] {
    const real = realpathSync(folder);
    const names = distinct([...readdirSync(real), ...(this.around.ignored?.namesIn(real) ?? [])]);
    return names.filter((name) => name !== '.git').map((name) => join(real, name));
  }
}

/** Empty for what is no file, or is too large to be settings. */
export function textOf(path: string): string {
  return existsSync(path) && statSync(path).isFile() && !isLarge(path) ? decodeText(readFileSync(path)) : '';
}

/** None if the text cannot be parsed. */
export function documentsIn(text: string): unknown[] {
  try {
    return parseDocuments(text, 'a part of an overlay');
  } catch (error) {
    if (error instanceof PoolwardenError) return [];
    throw error;
  }
}

const wordsOf = (text: string): string[] => text.split(/[\s"',;:=()[\]{}]+/).filter((word) => /\w/.test(word));

/** A pattern stands for the folder in which it looks. */
const unglobbed = (path: string): string => (path.includes('*') ? dirname(`${path.split('*')[0]}*`) : path);

/** Each text of the settings, and each word in one, that may be a path. */
function pathsIn(settings: unknown, folder: string): string[] {
  function textsIn(value: unknown): string[] {
    if (typeof value === 'string') {
      const words = wordsOf(value).filter((word) => /[./]/.test(word));
      return [value, value.replace(/^[^=]*=/, ''), ...words].map((text) =>
        /\*.*\w|\/\*/.test(text) ? unglobbed(text) : text,
      );
    }
    const entries = isTree(value) || Array.isArray(value) ? Object.entries(value) : [];
    return entries.flatMap(([key, field]) =>
      NAMING_KEYS.includes(key) && !/[./]/.test(String(field)) ? [] : textsIn(field),
    );
  }
  const isPath = (text: string): boolean => !!text && text.length < 1000 && !/[\n\0]/.test(text) && !isAbsolute(text);
  return distinct(textsIn(settings).filter(isPath)).map((text) => resolve(folder, text));
}
