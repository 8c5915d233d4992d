import { copyFileSync, existsSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import * as z from 'zod';
import { isTree } from '../../../shared/data.ts';
import { PoolwardenError } from '../../../shared/errors.ts';
import { KNOWN_KINDS } from '../../../shared/proposals/known-kinds.ts';
import { kustomize } from '../../run-tool.ts';
import { isLarge } from '../large-files.ts';
import { withScratchFolder } from '../scratch-folder.ts';
import { documentsIn, textOf } from './inputs.ts';
import type { Overlay, Part } from './read.ts';

export interface Build {
  /** Undefined if the build failed. */
  output?: Buffer;
  failure?: PoolwardenError;
  /** What the output lacks. */
  leftOut: Part[];
}

/** Builds an overlay whole, or else without its parts. Undefined if the user has no tool for that. */
export async function build(overlay: Overlay, origin: string, env: NodeJS.ProcessEnv): Promise<Build | undefined> {
  const { finder, parts } = overlay;
  const attempt = (folder: string, leftOut: Part[]): Promise<Build | undefined> =>
    kustomize(folder, env, origin).then(
      (output) => output && { output, leftOut },
      (failure: unknown) => {
        if (failure instanceof PoolwardenError) return { failure, leftOut: parts };
        throw failure;
      },
    );
  const whole = await attempt(finder.top, []);
  // A base from Git has links in place of large files, which kustomize refuses.
  if (!whole?.failure || (parts.length === 0 && ![...finder.realPaths].some(isLarge))) return whole;
  return withScratchFolder(async (scratch) => {
    copyWithoutParts(overlay, scratch);
    const rest = await attempt(join(scratch, finder.top), parts);
    const message = rest?.failure?.message.replaceAll(scratch, '');
    return message ? { failure: new PoolwardenError('BadData', message), leftOut: parts } : rest;
  });
}

function copyWithoutParts({ finder, parts, remainders }: Overlay, scratch: string): void {
  const isOnlyForPart = (name: string): boolean =>
    isLarge(resolve(finder.top, name)) && parts.some(({ inputs }) => name in inputs);
  for (const name of Object.keys(finder.all).filter((each) => !isOnlyForPart(each))) {
    const path = resolve(finder.top, name);
    if (!existsSync(path) || !statSync(path).isFile() || remainders.has(path)) continue;
    mkdirSync(join(scratch, dirname(path)), { recursive: true });
    copyFileSync(path, join(scratch, path));
  }
  for (const [path, { patches, patchesStrategicMerge, ...rest }] of remainders) {
    const all = [...[patchesStrategicMerge ?? []].flat().map(asPatch), ...[patches ?? []].flat()];
    // kustomize refuses a kustomization that is empty.
    const settings = { resources: [], ...rest, patches: all.flatMap((patch) => withTargets(patch, dirname(path))) };
    mkdirSync(join(scratch, dirname(path)), { recursive: true });
    writeFileSync(join(scratch, path), JSON.stringify(settings));
  }
}

export const asPatch = (entry: unknown): unknown =>
  typeof entry === 'string' ? { [/\n|^\{/.test(entry) ? 'patch' : 'path']: entry } : entry;

const patched = z.looseObject({
  kind: z.string(),
  metadata: z.looseObject({ name: z.string(), namespace: z.string().optional() }),
});

/** A patch with no target fails if its object is left out. With a target, it just matches nothing. */
export function withTargets(patch: unknown, folder: string): unknown[] {
  if (!isTree(patch) || patch.target) return [patch];
  const { path, patch: text, ...rest } = patch;
  const documents = z
    .array(patched)
    .min(1)
    .safeParse(documentsIn(typeof path === 'string' ? textOf(resolve(folder, path)) : String(text)));
  return (
    documents.data?.map((document) => {
      const {
        kind,
        metadata: { name, namespace },
      } = document;
      const hasNone = KNOWN_KINDS.some((known) => known.kind === kind && !known.namespaced);
      return { ...rest, patch: JSON.stringify(document), target: { kind, name, ...(!hasNone && { namespace }) } };
    }) ?? [patch]
  );
}
