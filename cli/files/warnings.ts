import type { FileReader } from '../../shared/cluster/file-reader.ts';
import { counted, listed } from '../../shared/text.ts';
import type { Added } from './documents.ts';
import type { Collection } from './layout/place.ts';

const MAX_NAMED = 3;

/** What a person should know of files that were not read as they may expect. A thousand such files are a few lines. */
export class Warnings {
  private readonly bySort = new Map<string, string[]>();
  private readonly gaps: { collection: Collection; unreadable: string[] }[] = [];
  private clash: string | undefined;

  /** Of each sort, only the first few are shown. */
  add(sort: 'no object' | 'skipped', message: string): void {
    const messages = this.bySort.get(sort) ?? [];
    this.bySort.set(sort, messages);
    messages.push(message);
  }

  addEmptyFile(origin: string, problem: string): void {
    this.add('no object', `${origin} ${problem}. Did the command that wrote it fail?`);
  }

  addFile(origin: string, { clash, lookAlike }: Added): void {
    if (lookAlike)
      this.add('skipped', `${origin} has a document that looks like a manifest. It was skipped, as it ${lookAlike}.`);
    if (!clash) return;
    const { kind, metadata } = clash.object;
    this.clash ??= `${origin} has a second ${kind} ${metadata.name} with another UID. If the files come from two clusters, plan each alone.`;
  }

  addGap(collection: Collection, unreadable: string[]): void {
    this.gaps.push({ collection, unreadable });
  }

  /** A gap that other files have closed is left out. */
  messages(reader: FileReader): string[] {
    const gaps = this.gaps
      .filter(({ collection }) => reader.hasGap(collection.resource, collection.namespace))
      .map(({ collection: { resource }, unreadable }) => {
        const files = `${counted(unreadable.length, 'file')} with no readable ${resource.kind}`;
        return `Some ${resource.plural} are unknown, as the dump has ${files}: ${listed(unreadable, 1)}.`;
      });
    return [gaps, ...this.bySort.values(), this.clash ? [this.clash] : []].flatMap(firstFew);
  }
}

function firstFew(messages: string[]): string[] {
  const more = messages.length - MAX_NAMED;
  return more > 1 ? [...messages.slice(0, MAX_NAMED), `There are ${more} more warnings like these.`] : messages;
}
