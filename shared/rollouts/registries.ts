import { isDeepStrictEqual } from 'node:util';
import { parse } from 'smol-toml';
import * as z from 'zod';
import { fileText, type MachineConfig } from '../openshift/machine-configs.ts';
import { flag, listOf, text } from '../openshift/meta.ts';

const mirror = z.object({ location: text, insecure: flag, 'pull-from-mirror': text });
const registry = z.object({
  prefix: text,
  location: text,
  blocked: flag,
  insecure: flag,
  'mirror-by-digest-only': flag,
  mirror: listOf(mirror),
});
type Registry = z.output<typeof registry>;
const registriesConf = z.object({ 'unqualified-search-registries': listOf(z.string()), registry: listOf(registry) });

function read(config: MachineConfig, path: string): z.output<typeof registriesConf> | undefined {
  const file = config.spec.config.storage.files.findLast((entry) => entry.path === path);
  try {
    return file && registriesConf.parse(parse(fileText(file, config)));
  } catch {
    return undefined;
  }
}

/** Whether an edit of registries.conf spares the drain: it may only add what cannot change which image a name means. */
export function isHarmlessRegistriesEdit(from: MachineConfig, to: MachineConfig, path: string): boolean {
  const [before, after] = [read(from, path), read(to, path)];
  if (!before || !after) return false;
  const scopeOf = ({ prefix, location }: Registry): string => prefix || location;
  const counterpart = (entry: Registry, among: Registry[]): Registry | undefined =>
    among.find((other) => scopeOf(other) === scopeOf(entry));
  return (
    before['unqualified-search-registries'].every(
      (name, index) => after['unqualified-search-registries'][index] === name,
    ) &&
    before.registry.every((entry) => counterpart(entry, after.registry)) &&
    after.registry.every((entry) => isHarmless(counterpart(entry, before.registry), entry))
  );
}

function isHarmless(before: Registry | undefined, after: Registry): boolean {
  const isDigestOnly = (entry: Registry['mirror'][number]): boolean =>
    after['mirror-by-digest-only'] || entry['pull-from-mirror'] === 'digest-only';
  if (!before) return after.mirror.length > 0 && after.mirror.every(isDigestOnly);
  const has = ({ mirror }: Registry, entry: unknown): boolean =>
    mirror.some((other) => isDeepStrictEqual(other, entry));
  return (
    isDeepStrictEqual({ ...before, mirror: [] }, { ...after, mirror: [] }) &&
    before.mirror.every((entry) => has(after, entry)) &&
    after.mirror.every((entry) => has(before, entry) || isDigestOnly(entry))
  );
}
