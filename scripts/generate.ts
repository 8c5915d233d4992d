// `npm run generate`: rewrites all that follows from functions/ and the rules.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { generatedFiles } from '../knative/generator/files.ts';
import { withRuleTable } from './readme-tables.ts';

const root = join(import.meta.dirname, '..');
const manifests = join(root, 'knative', 'functions');
rmSync(manifests, { recursive: true, force: true });
for (const [path, content] of generatedFiles()) {
  mkdirSync(dirname(join(manifests, path)), { recursive: true });
  writeFileSync(join(manifests, path), content);
}

const readme = join(root, 'README.md');
writeFileSync(readme, withRuleTable(readFileSync(readme, 'utf8')));
