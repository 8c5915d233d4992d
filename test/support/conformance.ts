import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { minimalCrds } from '../../sandbox/crds.ts';
import { parseDocuments } from '../../shared/yaml.ts';

export const conformanceDir = process.env.CONFORMANCE_DIR && resolve(process.env.CONFORMANCE_DIR);

export const sharedPath = (...parts) => join(conformanceDir, ...parts);
export const readShared = (...parts) => parseDocuments(readFileSync(sharedPath(...parts), 'utf8'), parts.join('/'));

export function casesIn(folder) {
  const entries = readdirSync(sharedPath('cases', folder), { withFileTypes: true });
  return entries.filter((entry) => entry.isDirectory()).map((entry) => entry.name);
}

/** The real CRDs where CONFORMANCE_DIR has them, with any named from `older/` in place of the current ones. */
export function crds(...older) {
  if (!conformanceDir) return minimalCrds;
  const files = [
    ...readdirSync(sharedPath('crds')).filter((file) => file.endsWith('.yaml')),
    ...older.map((file) => `older/${file}`),
  ];
  const all = [...minimalCrds, ...files.flatMap((file) => readShared('crds', file))];
  return [...new Map(all.map((crd) => [crd.metadata.name, crd])).values()];
}
