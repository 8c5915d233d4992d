// `npm run generate`: rewrites the functions' manifests, the README's table of rules and its picture, and the output that
// the README and the guides quote.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { generatedFiles } from '../knative/generator/files.ts';
import { pagesWithExamples, withRealOutput, withRuleTable } from './pages.ts';
import { PICTURE, picture } from './picture.ts';

const root = join(import.meta.dirname, '..');
const manifests = join(root, 'knative', 'functions');
rmSync(manifests, { recursive: true, force: true });
for (const [path, content] of generatedFiles()) {
  mkdirSync(dirname(join(manifests, path)), { recursive: true });
  writeFileSync(join(manifests, path), content);
}

function rewrite(page: string, change: (text: string) => string): void {
  writeFileSync(join(root, page), change(readFileSync(join(root, page), 'utf8')));
}

rewrite('README.md', withRuleTable);
for (const page of pagesWithExamples()) rewrite(page, withRealOutput);
writeFileSync(join(root, PICTURE), picture());
