import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { generatedFiles } from './files.ts';

test('knative/functions is what `npm run generate` would write', () => {
  const root = join(import.meta.dirname, '..', 'functions');
  const files = readdirSync(root, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const onDisk = files
    .map((file) => join(file.parentPath, file.name))
    .map((path) => [relative(root, path), readFileSync(path, 'utf8')]);
  expect(Object.fromEntries(onDisk)).toEqual(Object.fromEntries(generatedFiles()));
});
