import { spawnSync } from 'node:child_process';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { launcher } from '../../sandbox/package-files.ts';
import { folderWith } from '../support/files.ts';

test('an edit of the bundle counts even if it keeps the length, for which V8 would take the old code cache', () => {
  const path = folderWith({});
  cpSync(dirname(launcher()), path, { recursive: true });
  const bundle = join(path, 'serve.cjs');
  writeFileSync(bundle, readFileSync(bundle, 'utf8').replace('has no function named', 'HAS NO FUNCTION NAMED'));
  const { stderr } = spawnSync(process.execPath, [join(path, 'poolwarden.cjs'), 'serve', 'typo'], {
    encoding: 'utf8',
    env: {},
  });
  expect(stderr).toContain('HAS NO FUNCTION NAMED "typo"');
});
