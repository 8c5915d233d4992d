import type { ObjectSource } from '../../cluster/object-source.ts';
import type { Reader } from '../../cluster/reader.ts';
import { mcoAnnotation, Nodes } from '../../openshift/core.ts';
import { MachineConfigNames } from '../../openshift/machine-configs.ts';
import { type Kind, type KubeObject, nameOf } from '../../openshift/meta.ts';
import { Pools, ROLE } from '../../openshift/pools.ts';
import { labelSelector, mcoMatches, type Selector } from '../../openshift/selectors.ts';
import { type Manifest, specOf } from '../manifest.ts';
import type { Proposal } from '../present.ts';

const WITH_ROLE: Selector = { matchLabels: {}, matchExpressions: [{ key: ROLE, operator: 'Exists', values: [] }] };

/**
 * Reads a cluster's MachineConfigs whole, except for old rendered ones. A cluster keeps every config that it ever
 * rendered, and those are nearly all of the bytes. `kind` is the kind with which to read.
 */
export async function readNeededConfigs<T extends KubeObject>(
  source: ObjectSource,
  reader: Reader,
  kind: Kind<T>,
  proposal: Proposal,
): Promise<T[]> {
  const [names, withRole, pools, nodes] = await Promise.all([
    reader.list(MachineConfigNames),
    source.list(kind, { selector: WITH_ROLE }),
    reader.list(Pools),
    reader.list(Nodes),
  ]);
  const given = [...proposal.objects, ...(proposal.base ?? []), ...proposal.deletions];
  const inUse = new Set([
    ...pools.flatMap(({ spec: { configuration } }) => [configuration, ...configuration.source].map(({ name }) => name)),
    ...nodes.flatMap((node) => [mcoAnnotation(node, 'currentConfig'), mcoAnnotation(node, 'desiredConfig')]),
    ...given.map(nameOf),
  ]);
  const selectors = [...pools.map(({ spec }) => spec.machineConfigSelector), ...given.map(configSelectorOf)];
  const isNeeded = ({ metadata: { name, labels } }: KubeObject): boolean =>
    !name.startsWith('rendered-') || inUse.has(name) || selectors.some((selector) => mcoMatches(selector, labels));

  const read = new Set(withRole.map(nameOf));
  const others = names.filter((config) => !read.has(nameOf(config)) && isNeeded(config));
  const found = await Promise.all(others.map((config) => source.get(kind, nameOf(config))));
  return [...withRole, ...found.filter((config) => config !== undefined)].sort((a, b) =>
    nameOf(a) < nameOf(b) ? -1 : 1,
  );
}

function configSelectorOf(manifest: Manifest): Selector | undefined {
  return labelSelector.safeParse(specOf(manifest).machineConfigSelector).data;
}
