// Signs that a package's files hold code that is not its own.
import { existsSync, readFileSync } from 'node:fs';

const PACKAGE_PATH = /node_modules\/((?:@[\w.-]+\/)?\w[\w.-]*)\/(?!node_modules)/g;
const CREDIT =
  /(?:adapted|based|copied|derived|ported|taken) (?:from|on):? https:\/\/github\.com\/[\w-]+\/(?:node-)?([\w-]+)/gi;
const firstGroups = (text, pattern) => [...text.matchAll(pattern)].map(([, group]) => group);

/** The names of the packages and projects that may have been copied in, each with the sign of it. */
export function suspectsIn({ manifest, files }) {
  const imports = files.flatMap((file) => file.imports);
  const isImported = (name) => imports.some((path) => path === name || path.startsWith(`${name}/`));
  const neverImported = Object.keys(manifest.dependencies ?? {})
    .filter((name) => !name.startsWith('@types/') && !isImported(name))
    .map((name) => [name, 'it depends on that package, and never imports it']);
  const named = files.flatMap(({ path, text }) => [
    ...firstGroups(`${text}\n${sourcesInMap(path)}`, PACKAGE_PATH).map((name) => [name, `${path} was built from it`]),
    ...firstGroups(text, CREDIT).map((name) => [name, `${path} gives credit to it`]),
  ]);
  return new Map([...neverImported, ...named].filter(([name]) => name !== manifest.name));
}

/** "AGFzbQ" is how every WebAssembly module begins, in base64. */
export function hasWebAssembly({ files }) {
  return files.some(({ text }) => /AGFzbQ|WebAssembly\.(compile|instantiate|Module)/.test(text));
}

function sourcesInMap(path) {
  return existsSync(`${path}.map`) ? JSON.parse(readFileSync(`${path}.map`, 'utf8')).sources?.join('\n') : '';
}
