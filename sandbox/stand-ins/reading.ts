import { load } from 'js-yaml';
import * as z from 'zod';
import { type ClusterView, type ObjectType, ref } from '../manifest.ts';
import { KUBELET_CONF, MCO_V1 } from '../objects/machine-config.ts';

// What the stand-ins read from a cluster. The product's schemas for the same objects are not used here on purpose. If
// both sides shared a schema, the tests could not find a mistake in it.

export const strings = z.record(z.string(), z.string()).default({});
const metadata = z.object({
  name: z.string(),
  uid: z.string().optional(),
  resourceVersion: z.string().optional(),
  generation: z.number().default(1),
  labels: strings,
  annotations: strings,
});
/** The sandbox's own objects select by `matchLabels` alone. */
export const selector = z.strictObject({ matchLabels: strings });
const configuration = z.object({ name: z.string().default('') }).prefault({});

const node = z.object({ metadata });
const pool = z.object({
  metadata,
  spec: z.object({ paused: z.boolean().default(false), configuration }),
  status: z
    .object({ observedGeneration: z.number().optional(), machineCount: z.number().default(0), configuration })
    .prefault({}),
});
const kubeletConfig = z.object({
  metadata,
  spec: z.object({
    machineConfigPoolSelector: selector.optional(),
    kubeletConfig: z.record(z.string(), z.unknown()).optional(),
  }),
});
const file = z.object({ path: z.string(), contents: z.object({ source: z.string() }) });
const machineConfig = z.object({
  spec: z.object({ config: z.object({ storage: z.object({ files: z.array(file) }) }) }),
});

export type Pool = z.output<typeof pool>;
type KubeletConfig = z.output<typeof kubeletConfig>;

async function listAs<T>(cluster: ClusterView, type: ObjectType, schema: z.ZodType<T>): Promise<T[]> {
  return z.array(schema).parse(await cluster.list(type));
}

export function listNodes(cluster: ClusterView): Promise<z.output<typeof node>[]> {
  return listAs(cluster, { apiVersion: 'v1', kind: 'Node' }, node);
}

export function listPools(cluster: ClusterView): Promise<Pool[]> {
  return listAs(cluster, { apiVersion: MCO_V1, kind: 'MachineConfigPool' }, pool);
}

export function listKubeletConfigs(cluster: ClusterView): Promise<KubeletConfig[]> {
  return listAs(cluster, { apiVersion: MCO_V1, kind: 'KubeletConfig' }, kubeletConfig);
}

export function selects(wanted: z.output<typeof selector> | undefined, { metadata: { labels } }: Pool): boolean {
  return !!wanted && Object.entries(wanted.matchLabels).every(([key, value]) => labels[key] === value);
}

/** The kubelet.conf of a MachineConfig, in the base64 form that the operator generates. */
export async function kubeletSettingsIn(
  cluster: ClusterView,
  name: string,
): Promise<Record<string, unknown> | undefined> {
  const config = machineConfig
    .optional()
    .parse(await cluster.get(ref({ apiVersion: MCO_V1, kind: 'MachineConfig' }, name)));
  const encoded = config?.spec.config.storage.files
    .find(({ path }) => path === KUBELET_CONF)
    ?.contents.source.split(',')[1];
  return encoded ? z.record(z.string(), z.unknown()).parse(load(Buffer.from(encoded, 'base64').toString())) : undefined;
}

export async function frequencyIn(cluster: ClusterView, name: string): Promise<unknown> {
  return (await kubeletSettingsIn(cluster, name))?.nodeStatusUpdateFrequency;
}
