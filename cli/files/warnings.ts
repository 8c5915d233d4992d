import type { FileReader } from '../../shared/cluster/file-reader.ts';
import { type Resource, resourceName } from '../../shared/openshift/meta.ts';
import { counted, listed } from '../../shared/text.ts';
import type { Added } from './documents.ts';
import type { Collection } from './layout.ts';
import { describeLookAlike } from './wanted-kinds.ts';

const MAX_NAMED = 3;

/**
 * Collects warnings about files that were not read as the user may expect. It prints only a few, however many there
 * are.
 */
export class Warnings {
  private readonly bySort = new Map<string, string[]>();
  private readonly gaps: { collection: Collection; unreadable: string[] }[] = [];
  private clash: string | undefined;

  /** `problem` continues a sentence that begins with the file. Of each sort, only the first few are shown. */
  add(sort: 'no object' | 'skipped', file: string, problem: string): void {
    const warnings = this.bySort.get(sort) ?? [];
    this.bySort.set(sort, warnings);
    warnings.push(`${file} ${problem}`);
  }

  addEmptyFile(origin: string, problem: string): void {
    this.add('no object', origin, `${problem}. Check whether the command that wrote it failed.`);
  }

  /** For a file that would be read if it were named itself. */
  addPassedOver(origin: string, problem: string): void {
    this.add('skipped', origin, `${problem}. To read it, give its own path to -f.`);
  }

  addFile(origin: string, { clash, lookAlike }: Added): void {
    if (lookAlike) this.add('skipped', origin, describeLookAlike(lookAlike));
    if (!clash) return;
    const { kind, metadata } = clash.object;
    this.clash ??= describeClash(origin, kind, metadata.name);
  }

  addGap(collection: Collection, unreadable: string[]): void {
    this.gaps.push({ collection, unreadable });
  }

  /** A warning about unreadable files is left out if another input had the whole list of that kind. */
  toShow(reader: FileReader): string[] {
    const gaps = this.gaps
      .filter(({ collection }) => reader.hasGap(collection.resource, collection.namespace))
      .map(({ collection: { resource }, unreadable }) => {
        const files = `${counted(unreadable.length, 'file')} with no readable ${resource.kind}`;
        return `Some ${resource.plural} are unknown, because the dump has ${files}: ${listed(unreadable, 1)}.`;
      });
    return [gaps, ...this.bySort.values(), this.clash ? [this.clash] : []].flatMap(firstFew);
  }
}

export function firstFew(warnings: string[]): string[] {
  const more = warnings.length - MAX_NAMED;
  return more > 1 ? [...warnings.slice(0, MAX_NAMED), `There are ${more} more warnings like these.`] : warnings;
}

/** Commands report unreadable files, so that good news about the other objects is not taken to mean that all is well. */
export function describeUnreadableFiles(resource: Resource): string {
  return (
    `Some files of ${resource.plural} cannot be read, so Poolwarden cannot check the objects in them. ` +
    `Add the output of: oc get ${resourceName(resource)} -o yaml`
  );
}

function describeClash(origin: string, kind: string, name: string): string {
  return (
    `${origin} has a second ${kind} ${name} with another UID. The files may come from two clusters. ` +
    'If so, run Poolwarden on the files of each cluster separately.'
  );
}
