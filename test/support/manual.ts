import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageRoot } from '../../sandbox/package-files.ts';

/** The fenced blocks of one language in a page of the manual, or in its section with this heading. */
export function codeBlocks(page, language, heading) {
  const text = readFileSync(join(packageRoot(), page), 'utf8');
  const section = heading ? text.split(/^## /m).find((part) => part.startsWith(`${heading}\n`)) : text;
  const blocks = section.matchAll(new RegExp(`^( *)\`\`\`${language}\\n([^]*?)^ *\`\`\`$`, 'gm'));
  return [...blocks].map(([, indent, body]) => body.replaceAll(new RegExp(`^${indent}`, 'gm'), ''));
}
