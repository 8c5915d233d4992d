import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as z from 'zod';
import { SKIP_RULES } from '../../functions/index.ts';
import { packageRoot } from '../../sandbox/package-files.ts';
import { ALERTMANAGER_URL } from '../../shared/cluster/alertmanager.ts';
import { decodeText, distinct } from '../../shared/data.ts';
import { PoolwardenError } from '../../shared/errors.ts';
import { type KnativeService, KnativeServices } from '../../shared/openshift/knative.ts';
import { metadata, nameOf } from '../../shared/openshift/meta.ts';
import { NUMA_NAMESPACE } from '../../shared/openshift/numa.ts';
import { LOG_LEVEL, MODE } from '../../shared/settings.ts';
import { parseDocuments } from '../../shared/yaml.ts';
import { kustomize } from '../run-tool.ts';
import type { Choice } from './choose.ts';
import { INSTALLED_KINDS, type Part } from './parts.ts';

const DEFAULT_IMAGE = 'image-registry.openshift-image-registry.svc:5000/poolwarden/poolwarden';
export const IMAGE_REFERENCE =
  /^(?<newName>(?:[a-z\d][a-z\d.-]*(?::\d+)?\/)?[a-z\d][\w./-]*)(?::(?<newTag>\w[\w.-]*))?(?:@(?<digest>sha256:[\da-f]{64}))?$/i;

const overlay = z.object({ components: z.array(z.string()) });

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
    choice.asksAlertmanager && 'components/canary-alerts',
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
  const misplaced = wantedParts(manifests, [])
    .filter(({ resource, metadata }) => resource.kind === 'Role' && 'poolwarden.dev/numa-namespace' in metadata.labels)
    .find(({ metadata }) => metadata.namespace !== namespace);
  if (!misplaced) return;
  throw new PoolwardenError(
    'BadUsage',
    `Nothing was changed, because your kustomize did not put the NUMA roles in namespace ${namespace}. ` +
      'Put a newer kustomize on PATH.',
  );
}

export interface WantedPart extends Part {
  body: Record<string, unknown>;
}

const document = z.looseObject({ apiVersion: z.string(), kind: z.string() });
const variable = z.looseObject({ name: z.string(), value: z.string().optional() });
const serviceSpec = z.looseObject({
  template: z.looseObject({
    spec: z.looseObject({ containers: z.tuple([z.looseObject({ env: z.array(variable) })]) }),
  }),
});
/** `components/no-numa` turns these off. */
const NUMA_RULES = ['rte-config', 'numa-status'];
/** `components/canary-alerts` sets this. Any other address is a person's. */
const OPENSHIFT_ALERTMANAGER = 'https://alertmanager-main.openshift-monitoring.svc:9094';

/** The built manifests in the order of applying, with what a person has set on the installed functions. */
export function wantedParts(manifests: string, installed: KnativeService[]): WantedPart[] {
  const documents = parseDocuments(manifests, 'the built manifests').map((each) => document.parse(each));
  return INSTALLED_KINDS.flatMap((resource) =>
    documents
      .filter(({ apiVersion, kind }) => apiVersion === resource.apiVersion && kind === resource.kind)
      .map((body) => {
        const part = { resource, metadata: metadata.parse(body.metadata), body };
        const earlier = resource === KnativeServices && installed.find((each) => nameOf(each) === nameOf(part));
        return earlier
          ? {
              ...part,
              body: { ...body, spec: withOwnSettings(body.spec, earlier, ownVariablesOf(earlier, installed)) },
            }
          : part;
      }),
  );
}

type Variable = z.output<typeof variable>;
const rulesIn = (list: Variable | undefined): string[] => list?.value?.match(/[^\s,]+/g) ?? [];

/** The variables that a person has set on one of the installed functions. */
export function ownVariablesOf(service: KnativeService, installed: KnativeService[]): Variable[] {
  const skippedByUs = installed.some((each) => nameOf(each) === 'numa-operator') ? [] : NUMA_RULES;
  return (service.spec.template.spec.containers[0]?.env ?? []).flatMap((each) => {
    const isShipped =
      [MODE.variable, NUMA_NAMESPACE.variable].includes(each.name) ||
      (each.name === LOG_LEVEL.variable && each.value === 'info') ||
      (each.name === ALERTMANAGER_URL.variable && each.value === OPENSHIFT_ALERTMANAGER);
    if (isShipped) return [];
    if (each.name !== SKIP_RULES.variable || each.value === undefined) return each;
    const value = rulesIn(each)
      .filter((rule) => !skippedByUs.includes(rule))
      .join();
    return value ? { name: each.name, value } : [];
  });
}

/**
 * An apply replaces a Service's list of containers whole. So it must repeat what a person has added, such as a mount,
 * or a variable that turns off a rule.
 */
function withOwnSettings(shipped: unknown, earlier: KnativeService, own: Variable[]): unknown {
  const spec = serviceSpec.parse(shipped);
  const [container] = spec.template.spec.containers;
  const variables = new Map(container.env.map((each) => [each.name, each]));
  for (const each of own) {
    const skipped =
      each.name === SKIP_RULES.variable && each.value && distinct([variables.get(each.name), each].flatMap(rulesIn));
    variables.set(each.name, skipped ? { name: each.name, value: skipped.join() } : each);
  }
  const [{ envFrom = [], ...added } = {}] = earlier.spec.template.spec.containers;
  spec.template.spec.containers = [
    { ...added, ...(envFrom.length > 0 && { envFrom }), ...container, env: [...variables.values()] },
  ];
  return spec;
}
