import type { Writer } from '../cluster/api-writer.ts';
import type { ObjectSource } from '../cluster/object-source.ts';
import { create, mergePatch, remove } from '../cluster/planned-writes.ts';
import { hasStatus } from '../errors.ts';
import { type ConfigMap, ConfigMaps } from '../openshift/core.ts';
import { parseObject } from '../openshift/meta.ts';
import type { Selector } from '../openshift/selectors.ts';

/** One entry of the ledger, as the store holds it. */
export interface StoredEntry {
  name: string;
  /** Where a person can find it, for messages. */
  location: string;
  text: string | undefined;
  /** Together, these tell this copy of the entry from every earlier and later one. */
  uid: string;
  version: string;
}

export type Swap =
  /** `entry` is undefined after a deletion. */
  | { state: 'stored'; entry: StoredEntry | undefined }
  /** Somebody else has changed the entry since it was read. */
  | { state: 'conflict' }
  /** There is nowhere to keep entries, because Poolwarden is not installed. */
  | { state: 'no-store' };

/** Named texts that outlive a process. The store knows nothing about what is in them. */
export interface LedgerStore {
  list(): Promise<StoredEntry[]>;
  get(name: string): Promise<StoredEntry | undefined>;
  /** Replaces the entry with `text`, or deletes it if there is no text, but only if it is still `expected`. */
  swap(name: string, expected: StoredEntry | undefined, text: string | undefined): Promise<Swap>;
}

// Clusters already hold entries with this label and this data key, so neither may change.
export const LEDGER_LABEL = 'poolwarden.dev/ledger';
const DATA_KEY = 'entry.json';

/** Keeps each entry in a small ConfigMap in Poolwarden's own namespace. */
export class ConfigMapStore implements LedgerStore {
  private readonly objects: ObjectSource;
  private readonly writer: Writer;
  private readonly namespace: string;
  private readonly label: string;
  private readonly statusesOfNoStore: number[];

  /** With `isOptional`, a caller who may not use the namespace goes on as if Poolwarden were not installed. */
  constructor(
    objects: ObjectSource,
    writer: Writer,
    namespace: string,
    { isOptional = false, label = LEDGER_LABEL } = {},
  ) {
    this.label = label;
    this.objects = objects;
    this.writer = writer;
    this.namespace = namespace;
    this.statusesOfNoStore = isOptional ? [404, 403] : [404];
  }

  async list(): Promise<StoredEntry[]> {
    const selector: Selector = {
      matchLabels: {},
      matchExpressions: [{ key: this.label, operator: 'Exists', values: [] }],
    };
    const listing = this.objects.list(ConfigMaps, { namespace: this.namespace, selector });
    return (await listing.catch((error: unknown) => this.allowNoStore(error)))?.map(toEntry) ?? [];
  }

  async get(name: string): Promise<StoredEntry | undefined> {
    const reading = this.objects.get(ConfigMaps, name, this.namespace);
    const configMap = await reading.catch((error: unknown) => this.allowNoStore(error));
    return configMap && toEntry(configMap);
  }

  async swap(name: string, expected: StoredEntry | undefined, text: string | undefined): Promise<Swap> {
    try {
      return { state: 'stored', entry: await this.write(name, expected, text) };
    } catch (error) {
      if (hasStatus(error, 409) || (expected && hasStatus(error, 404))) return { state: 'conflict' };
      this.allowNoStore(error);
      return { state: 'no-store' };
    }
  }

  private async write(name: string, expected?: StoredEntry, text?: string): Promise<StoredEntry | undefined> {
    const { namespace } = this;
    const existing = expected && {
      metadata: { name, namespace, uid: expected.uid, resourceVersion: expected.version },
    };
    if (text === undefined) {
      if (existing) await this.writer.send(remove(ConfigMaps, existing));
      return undefined;
    }
    const labels = { [this.label]: 'true' };
    const data = { [DATA_KEY]: text };
    const write = existing
      ? mergePatch(ConfigMaps, existing, { metadata: { labels }, data })
      : create(ConfigMaps, { metadata: { name, namespace, labels }, data });
    const answer = await this.writer.send(write, { answer: 'metadata' });
    return toEntry({ ...parseObject(ConfigMaps, answer), data });
  }

  private allowNoStore(error: unknown): undefined {
    if (!hasStatus(error, ...this.statusesOfNoStore)) throw error;
    return undefined;
  }
}

function toEntry({ metadata: { name, namespace, uid, resourceVersion }, data }: ConfigMap): StoredEntry {
  return { name, location: `${namespace}/${name}`, text: data[DATA_KEY], uid, version: resourceVersion };
}
