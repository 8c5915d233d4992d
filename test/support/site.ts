import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { kustomize } from '../../sandbox/install.ts';
import { packageRoot } from '../../sandbox/package-files.ts';

/** The folders that docs/install.md describes: a checkout of Poolwarden, and the site's own kustomization beside it. */
export function createSite(sandbox, kustomization, checkout = packageRoot()) {
  const folder = mkdtempSync(join(sandbox.folder, 'site-'));
  for (const name of ['bin', 'my-poolwarden']) mkdirSync(join(folder, name));
  symlinkSync(checkout, join(folder, 'poolwarden'));
  // kubectl stands in for oc.
  symlinkSync(sandbox.binaries.kubectl, join(folder, 'bin', 'oc'));
  writeFileSync(join(folder, 'my-poolwarden', 'kustomization.yaml'), kustomization);
  const env = {
    HOME: folder,
    KUBECONFIG: sandbox.kubeconfig,
    PATH: join(folder, 'bin') + delimiter + process.env.PATH,
  };
  return {
    folder,
    build: (kubectl = sandbox.binaries.kubectl) => kustomize(kubectl, join(folder, 'my-poolwarden')),
    run: async (script) =>
      (await promisify(execFile)('bash', ['-euo', 'pipefail', '-c', script], { cwd: folder, env, maxBuffer: 1 << 26 }))
        .stdout,
  };
}

export const overlaySite = (overlay) => `resources: [../poolwarden/knative/overlays/${overlay}]\n`;

export const mixSite = (components) =>
  JSON.stringify({
    resources: ['../poolwarden/knative/base'],
    components: [...components, 'components/settings'].map((path) => `../poolwarden/knative/${path}`),
  });
