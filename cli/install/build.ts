import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as z from 'zod';
import { packageRoot } from '../../sandbox/package-files.ts';
import { decodeText } from '../../shared/data.ts';
import { PoolwardenError } from '../../shared/errors.ts';
import { metadata } from '../../shared/openshift/meta.ts';
import { NUMA_NAMESPACE } from '../../shared/openshift/numa.ts';
import { parseDocuments } from '../../shared/yaml.ts';
import { kustomize } from '../kustomize.ts';
import type { Choice } from './choose.ts';

const DEFAULT_IMAGE = 'image-registry.openshift-image-registry.svc:5000/poolwarden/poolwarden';
export const IMAGE_REFERENCE =
  /^(?<newName>(?:[a-z\d][a-z\d.-]*(?::\d+)?\/)?[a-z\d][\w./-]*)(?::(?<newTag>\w[\w.-]*))?(?:@(?<digest>sha256:[\da-f]{64}))?$/i;

const overlay = z.object({ components: z.array(z.string()) });
const document = z.looseObject({ apiVersion: z.string(), kind: z.string(), metadata });

/** The shipped overlay that comes closest, with the components that the choice adds. They are in the manual's order. */
function componentsFor(choice: Choice, knative: string): string[] {
  const { isHosted, numaNamespace } = choice;
  const file = join(
    knative,
    'overlays',
    isHosted ? 'hosted' : numaNamespace ? 'numa' : 'standalone',
    'kustomization.yaml',
  );
  const { components } = overlay.parse(parseDocuments(readFileSync(file, 'utf8'), file)[0]);
  const added = [
    isHosted && numaNamespace && ['functions/kubelet-config', 'functions/numa-operator', 'components/on-hosted'],
    choice.hasOlderLayering && 'functions/os-build-older-api',
    choice.hasAlerts && 'components/alerts',
    !choice.hasPolicies && 'components/no-policies',
    choice.mode === 'observe' && 'components/observe',
  ].flatMap((paths) => paths || []);
  // The last one is `settings`, which labels all the others.
  return [...components.slice(0, -1), ...added.map((path) => `../../${path}`), ...components.slice(-1)];
}

/** The manifests as YAML, built from a temporary copy of the shipped folders with the user's own tool. */
export async function buildManifests(choice: Choice, env: NodeJS.ProcessEnv): Promise<string> {
  const copy = mkdtempSync(join(tmpdir(), 'poolwarden-install-'));
  const write = (name: string, kustomization: object): void => {
    mkdirSync(join(copy, 'overlays', name));
    writeFileSync(join(copy, 'overlays', name, 'kustomization.yaml'), JSON.stringify(kustomization));
  };
  try {
    cpSync(join(packageRoot(), 'knative'), copy, { recursive: true });
    write('mix', { resources: ['../../base'], components: componentsFor(choice, copy) });
    const namespace = choice.numaNamespace ?? NUMA_NAMESPACE.usual;
    write('site', {
      resources: ['../mix'],
      images: [{ name: DEFAULT_IMAGE, ...IMAGE_REFERENCE.exec(choice.image)?.groups }],
      configMapGenerator: [{ name: 'numa-namespace', behavior: 'merge', literals: [`namespace=${namespace}`] }],
      transformers: ['../../transformers/numa-namespace'],
    });
    const built = await kustomize(
      join(copy, 'overlays', 'site'),
      env,
      "Poolwarden's manifests, which need kustomize 5",
    );
    if (!built)
      throw new PoolwardenError('BadUsage', 'To build the manifests, install needs oc, kubectl or kustomize on PATH.');
    const manifests = decodeText(built);
    requireNumaNamespace(manifests, namespace);
    return manifests;
  } finally {
    rmSync(copy, { recursive: true, force: true });
  }
}

/** The versions of kustomize order their steps differently, and one that sets the namespace too late says nothing. */
function requireNumaNamespace(manifests: string, namespace: string): void {
  const misplaced = parseDocuments(manifests, 'the built manifests')
    .map((each) => document.parse(each))
    .filter(({ kind, metadata }) => kind === 'Role' && 'poolwarden.dev/numa-namespace' in metadata.labels)
    .find(({ metadata }) => metadata.namespace !== namespace);
  if (!misplaced) return;
  throw new PoolwardenError(
    'BadUsage',
    `Nothing was changed, because your kustomize did not put the NUMA roles in namespace ${namespace}. ` +
      'Put a newer kustomize on PATH.',
  );
}
