import { expect, test } from 'vitest';
import { toManifest } from '../../../cli/what-if/to-manifest.ts';
import { config } from '../../../test/support/what-if.ts';
import { knownKindOf } from './known-kinds.ts';
import { markKustomizations } from './kustomizations.ts';

test.each([
  ['lists exactly what was read is harmless', ['./a.yaml', 'sub/'], false],
  ['leaves a file out makes the cost unknown', ['sub'], true],
  ['leaves a folder out makes the cost unknown', ['a.yaml'], true],
  ['lists a folder that was not read makes the cost unknown', ['a.yaml', 'sub', '../../shared'], true],
])('a kustomization that %s', (_, resources, isWrapper) => {
  const files = {
    'top/kustomization.yaml': { resources },
    'top/a.yaml': config('a', {}),
    'top/sub/kustomization.yaml': { resources: ['b.yaml'] },
    'top/sub/b.yaml': config('b', {}),
  };
  const [top, , sub] = markKustomizations(
    Object.entries(files).map(([path, document]) => toManifest(document, path, path)),
  );
  expect([!!knownKindOf(top), !!knownKindOf(sub)]).toEqual([isWrapper, false]);
});
