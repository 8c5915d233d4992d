import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const LICENCE = /^(licen[sc]e|copying|unlicense)/i;
const NOTICE = /^(notice|copyright|third.?party)/i;
const CODE = /\.([cm]?[jt]s|json|map)$/;

function textsIn(folder, pattern) {
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && pattern.test(entry.name) && !CODE.test(entry.name))
    .map(({ name }) => name)
    .sort()
    .map((name) => readFileSync(join(folder, name), 'utf8').trim())
    .filter(Boolean);
}

/** The package's own licence. A NOTICE file alone is not one. */
export const licencesIn = (folder) => textsIn(folder, LICENCE);

/** NOTICE files, the licences of folders inside the package, and the legal comments that bundling removes. */
export function furtherNotices(folder, files = []) {
  const between = (path) => (dirname(path).length > folder.length ? [dirname(path), ...between(dirname(path))] : []);
  const inner = [...new Set(files.flatMap(({ path }) => between(path)))];
  const comments = files
    .flatMap(({ text }) => text.match(/^[ \t]*(\/\*[\s\S]*?\*\/|\/\/.*)/gm) ?? [])
    .map((comment) => comment.trim())
    .filter((comment) => /^\/[*/]!|@license|@preserve|\bcopyright\b/i.test(comment));
  return [...[folder, ...inner].flatMap((each) => textsIn(each, NOTICE)), ...inner.flatMap(licencesIn), ...comments];
}
