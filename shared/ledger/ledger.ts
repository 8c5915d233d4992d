import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type * as z from 'zod';
import type { Api } from '../cluster/api.ts';
import { send } from '../cluster/api-writer.ts';
import { LiveReader } from '../cluster/live-reader.ts';
import { create, mergePatch, remove } from '../cluster/planned-writes.ts';
import { parseObject } from '../cluster/reader.ts';
import { hasStatus, PoolwardenError } from '../errors.ts';
import { type ConfigMap, ConfigMaps } from '../openshift/core.ts';
import { nameOf } from '../openshift/meta.ts';
import type { Selector } from '../openshift/selectors.ts';
import { decodeEntry, LEDGER_DATA_KEY, LEDGER_LABEL, refuseNewer } from './format.ts';

const MAX_SWAPS = 12;
export const ledgerSelector: Selector = {
  matchLabels: {},
  matchExpressions: [{ key: LEDGER_LABEL, operator: 'Exists', values: [] }],
};

/** An entry as it was last read or written. */
export interface Page<T> {
  name: string;
  schema: z.ZodType<T>;
  value: T | undefined;
  stored: ConfigMap | undefined;
}

/**
 * Small ConfigMaps in our own namespace, changed by compare-and-swap. Where that namespace does not exist, nothing
 * is installed, and entries are kept in memory so that a budget still ends a fight.
 */
export class Ledger {
  private readonly api: Api;
  private readonly reader: LiveReader;
  private readonly namespace: string;
  private readonly absentStatuses: number[];
  private readonly memory = new Map<string, unknown>();

  /** An `optional` ledger is also done without when the caller may not use it. */
  constructor(api: Api, namespace: string, optional: boolean) {
    this.api = api;
    this.reader = new LiveReader(api);
    this.namespace = namespace;
    this.absentStatuses = optional ? [404, 403] : [404];
  }

  async list(): Promise<Map<string, ConfigMap>> {
    const query = { namespace: this.namespace, selector: ledgerSelector };
    const entries = await this.reader.list(ConfigMaps, query).catch((error: unknown) => this.allowAbsent(error));
    return new Map(entries?.map((entry) => [nameOf(entry), entry]));
  }

  /** From `listing` where there is one, which saves a request. */
  async read<T>(name: string, schema: z.ZodType<T>, listing?: Map<string, ConfigMap>): Promise<Page<T>> {
    const stored = listing
      ? listing.get(name)
      : await this.reader.get(ConfigMaps, name, this.namespace).catch((error: unknown) => this.allowAbsent(error));
    return { name, schema, stored, value: schema.safeParse(this.memory.get(name)).data ?? decodeEntry(schema, stored) };
  }

  /** Stores what `change` makes of the entry; undefined deletes it. After a lost race, `change` is asked again. */
  async update<T>(known: Page<T>, change: (value: T | undefined) => T | undefined): Promise<Page<T>> {
    let page = known;
    for (let swap = 0; swap < MAX_SWAPS; swap++) {
      const value = change(page.value);
      if (isDeepStrictEqual(value, page.value)) return page;
      refuseNewer(page.stored);
      try {
        return { ...page, value, stored: await this.store(page, value) };
      } catch (error) {
        if (!hasStatus(error, 409) && !(page.stored && hasStatus(error, 404))) {
          this.allowAbsent(error);
          this.memory.set(page.name, value);
          return { ...page, value };
        }
      }
      await sleep(Math.random() * 10 * swap);
      page = await this.read(page.name, page.schema);
    }
    throw new PoolwardenError('KeepsChanging', `Ledger entry ${page.name} changed under each of ${MAX_SWAPS} writes.`);
  }

  private async store<T>({ name, stored }: Page<T>, value: T | undefined): Promise<ConfigMap | undefined> {
    if (value === undefined) {
      if (stored) await send(this.api, remove(ConfigMaps, stored));
      this.memory.delete(name);
      return undefined;
    }
    const labels = { [LEDGER_LABEL]: 'true' };
    const data = { [LEDGER_DATA_KEY]: JSON.stringify(value) };
    const write = stored
      ? mergePatch(ConfigMaps, stored, { metadata: { labels }, data })
      : create(ConfigMaps, { metadata: { name, namespace: this.namespace, labels }, data });
    const answer = parseObject(ConfigMaps, await send(this.api, write));
    this.memory.delete(name);
    return answer;
  }

  private allowAbsent(error: unknown): undefined {
    if (!hasStatus(error, ...this.absentStatuses)) throw error;
    return undefined;
  }
}
