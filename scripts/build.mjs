// Bundles dist/: a small launcher, `serve` alone, and the other commands.
import { execFileSync } from 'node:child_process';
import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { LAZY, trim } from './trim.mjs';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
rmSync('dist', { recursive: true, force: true });

const { metafile } = await build({
  entryPoints: {
    poolwarden: 'cli/launcher.ts',
    serve: 'cli/serve.ts',
    commands: 'cli/main.ts',
    ...Object.fromEntries(Object.keys(LAZY).map((name) => [name, name])),
  },
  outdir: 'dist',
  // V8's code cache can only be made for a script, not for a module.
  format: 'cjs',
  outExtension: { '.js': '.cjs' },
  define: { 'import.meta.dirname': '__dirname' },
  platform: 'node',
  target: 'node20.19',
  bundle: true,
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  legalComments: 'none',
  metafile: true,
  plugins: [trim()],
});
chmodSync('dist/poolwarden.cjs', 0o755);
writeFileSync('dist/THIRD-PARTY-LICENSES.txt', licencesOf(Object.keys(metafile.inputs)));
execFileSync(process.execPath, ['dist/poolwarden.cjs', '--write-code-cache'], { stdio: 'inherit' });

function licencesOf(inputs) {
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  const notices = [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
    const files = readdirSync(folder).filter((file) => /^(licen[sc]e|notice)/i.test(file));
    return [`${name} ${version} (${license})`, ...files.map((file) => readFileSync(`${folder}/${file}`))].join('\n\n');
  });
  return notices.join(`\n${'-'.repeat(80)}\n`);
}
