// Bundles dist/: a small launcher, `serve` alone, and the other commands. It also writes down what is in them.
import { execFileSync } from 'node:child_process';
import { chmodSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { cyclonedxEsbuildPlugin } from '@cyclonedx/cyclonedx-esbuild';
import { build } from 'esbuild';
import { componentsOf, noticesOf } from './contents/components.mjs';
import { completed } from './contents/sbom.mjs';
import { reasonsInManual } from './manual-reasons.mjs';
import { trim } from './trim.mjs';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
rmSync('dist', { recursive: true, force: true });

const options = {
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
};

/** Only the demo needs Kubernetes' generated client, so the other commands neither hold nor load it. */
const objectApiApart = {
  name: 'object-api-apart',
  setup: (build) =>
    build.onResolve({ filter: /^\.\/object-api\.ts$/ }, () => ({ path: './object-api.cjs', external: true })),
};

const objectApi = await build({ ...options, entryPoints: ['sandbox/object-api.ts'] });

/** Adds the record of that bundle to this build's, so that one SBOM covers both. */
const withObjectApi = {
  name: 'with-object-api',
  setup: (build) =>
    build.onEnd(({ metafile }) => {
      Object.assign(metafile?.inputs ?? {}, objectApi.metafile.inputs);
      Object.assign(metafile?.outputs ?? {}, objectApi.metafile.outputs);
    }),
};

const { metafile } = await build({
  ...options,
  entryPoints: {
    poolwarden: 'cli/launcher.ts',
    serve: 'cli/serve.ts',
    commands: 'cli/main.ts',
    complete: 'cli/completion/plugin.ts',
  },
  sourcemap: true,
  plugins: [
    trim(),
    objectApiApart,
    withObjectApi,
    cyclonedxEsbuildPlugin({
      outputFile: 'sbom.cdx.json',
      outputReproducible: true,
      validate: true,
      logLevel: 'silent',
    }),
  ],
});
for (const program of ['poolwarden', 'complete']) chmodSync(`dist/${program}.cjs`, 0o755);
writeFileSync('dist/reasons.json', JSON.stringify(reasonsInManual('.')));

const components = componentsOf(metafile, '.');
const product = JSON.parse(readFileSync('package.json', 'utf8'));
writeFileSync('dist/THIRD-PARTY-LICENSES.txt', noticesOf(components));
const sbom = completed(JSON.parse(readFileSync('dist/sbom.cdx.json', 'utf8')), components);
writeFileSync('dist/sbom.cdx.json', `${JSON.stringify(sbom, null, 2)}\n`);

execFileSync(process.execPath, [...product.config.nodeFlags, '--import', 'tsx', 'scripts/write-code-cache.ts'], {
  stdio: 'inherit',
});
