// What is in the bundles, by esbuild's own record, and the licence notices of it.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { REVIEWED } from './reviewed.mjs';

const readJson = (file) => JSON.parse(readFileSync(file, 'utf8'));
const folderOf = (path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0];
const npmPurl = (name, version) => `pkg:npm/${name.replace('@', '%40')}${version ? `@${version}` : ''}`;

/** Throws if a component would ship without its notice. `root` is the folder that esbuild ran in. */
export function componentsOf(metafile, root, reviewed = REVIEWED) {
  const lock = readJson(join(root, 'package-lock.json')).packages;
  const packages = bundledPackages(metafile, root);
  const problems = packages.flatMap((each) => problemsOf(each, reviewed[each.manifest.name], lock[each.key]));
  if (problems.length > 0) {
    throw new Error(
      [...problems, 'Read the package, and record what it holds in scripts/contents/reviewed.mjs.'].join('\n'),
    );
  }
  const components = packages.flatMap(({ key, folder, manifest: { name, version, license }, files }) => {
    const { notice, embeds = [] } = reviewed[name] ?? {};
    const notices = [...licencesIn(folder), ...(notice ? [notice] : []), ...furtherNotices(folder, files)];
    const own = { name, version, license, notices, purl: npmPurl(name, version), integrity: lock[key].integrity };
    return [own, ...embeds.map((embed) => embedded(embed, own, [folder, root]))];
  });
  // npm may install one release in several folders.
  return [...new Map(components.map((each) => [`${each.purl} ${each.inside?.purl}`, each])).values()];
}

/** A package of which no byte is left in any bundle does not ship. */
function bundledPackages({ inputs, outputs }, root) {
  const kept = Object.values(outputs).flatMap((output) =>
    Object.keys(output.inputs).filter((path) => output.inputs[path].bytesInOutput > 0),
  );
  return [...new Set(kept.flatMap((path) => folderOf(path) ?? []))].sort().map((folder) => ({
    // Where node_modules is a link, esbuild records the path that it leads to.
    key: folder.slice(folder.indexOf('node_modules/')),
    folder: join(root, folder),
    manifest: readJson(join(root, folder, 'package.json')),
    files: Object.keys(inputs)
      .filter((path) => folderOf(path) === folder)
      .sort()
      .map((path) => ({
        path: join(root, path),
        text: kept.includes(path) && !path.endsWith('.json') ? readFileSync(join(root, path), 'utf8') : '',
        imports: inputs[path].imports.map((each) => each.original ?? each.path),
      })),
  }));
}

function problemsOf(bundled, review = {}, locked = {}) {
  const { name, version, license } = bundled.manifest;
  const { unused = [], embeds = [], notice } = review;
  const known = [...unused, ...embeds.map((embed) => embed.name)];
  return [
    (locked.version !== version || !locked.integrity) && 'is not in package-lock.json with its hash.',
    (typeof license !== 'string' || /^(UNLICENSED|SEE )/.test(license)) && 'declares no licence.',
    licencesIn(bundled.folder).length === 0 && !notice && 'has no licence file.',
    hasWebAssembly(bundled) && !review.hasWebAssembly && 'has WebAssembly, which may be compiled from code of others.',
    (embeds.length > 0 || notice || review.hasWebAssembly) &&
      review.version !== version &&
      `was last read at version ${review.version}.`,
    ...[...suspectsIn(bundled)].map(
      ([other, sign]) => !known.includes(other) && `may hold a copy of ${other}: ${sign}.`,
    ),
  ].flatMap((problem) => (problem ? `${name} ${version} ${problem}` : []));
}

function embedded({ name, version, license, notice, purl = npmPurl(name, version) }, inside, places) {
  if (notice && license) return { name, version, license, purl, inside, notices: [notice] };
  const folder = places.map((place) => join(place, 'node_modules', name)).find((each) => existsSync(each));
  if (!folder || licencesIn(folder).length === 0) {
    throw new Error(`${name}, inside ${inside.name}, needs a license and a notice in scripts/contents/reviewed.mjs.`);
  }
  const notices = [...licencesIn(folder), ...furtherNotices(folder)];
  return { name, version, license: readJson(join(folder, 'package.json')).license, purl, inside, notices };
}

const INTRODUCTION = 'Poolwarden holds code from these projects. Each entry has the licence and the notices of one.';

export function noticesOf(components) {
  const entries = components.map(({ name, version, license, inside, notices }) => {
    const title = [name, version, `(${license})`, inside && `inside ${inside.name} ${inside.version}`];
    return [title.filter(Boolean).join(' '), ...new Set(notices.map((text) => text.trim()))].join('\n\n');
  });
  return `${[INTRODUCTION, ...entries].join(`\n\n${'-'.repeat(80)}\n`)}\n`;
}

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
const licencesIn = (folder) => textsIn(folder, LICENCE);

/** NOTICE files, the licences of folders inside the package, and the legal comments that bundling removes. */
function furtherNotices(folder, files = []) {
  const between = (path) => (dirname(path).length > folder.length ? [dirname(path), ...between(dirname(path))] : []);
  const inner = [...new Set(files.flatMap(({ path }) => between(path)))];
  const comments = files
    .flatMap(({ text }) => text.match(/^[ \t]*(\/\*[\s\S]*?\*\/|\/\/.*)/gm) ?? [])
    .map((comment) => comment.trim())
    .filter((comment) => /^\/[*/]!|@license|@preserve|\bcopyright\b/i.test(comment));
  return [...[folder, ...inner].flatMap((each) => textsIn(each, NOTICE)), ...inner.flatMap(licencesIn), ...comments];
}

// Signs that a package's files hold code that is not its own.

const PACKAGE_PATH = /node_modules\/((?:@[\w.-]+\/)?\w[\w.-]*)\/(?!node_modules)/g;
const CREDIT =
  /(?:adapted|based|copied|derived|ported|taken) (?:from|on):? https:\/\/github\.com\/[\w-]+\/(?:node-)?([\w-]+)/gi;
const firstGroups = (text, pattern) => [...text.matchAll(pattern)].map(([, group]) => group);

/** The names of the packages and projects that may have been copied in, each with the sign of it. */
function suspectsIn({ manifest, files }) {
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
function hasWebAssembly({ files }) {
  return files.some(({ text }) => /AGFzbQ|WebAssembly\.(compile|instantiate|Module)/.test(text));
}

function sourcesInMap(path) {
  return existsSync(`${path}.map`) ? JSON.parse(readFileSync(`${path}.map`, 'utf8')).sources?.join('\n') : '';
}
