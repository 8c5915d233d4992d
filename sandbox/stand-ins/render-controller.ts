import { createHash } from 'node:crypto';
import * as z from 'zod';
import type { Client } from '../client.ts';
import { type Manifest, ref } from '../manifest.ts';
import { MCO, MCO_V1, renderedConfig } from '../objects/machine-config.ts';
import { strings } from './reading.ts';

const entries = z.array(z.record(z.string(), z.unknown())).default([]);
const words = z.array(z.string()).nullish();
const source = z.object({
  metadata: z.object({ name: z.string(), labels: strings, annotations: strings }),
  spec: z
    .object({
      config: z
        .object({
          storage: z.object({ files: entries }).prefault({}),
          systemd: z.object({ units: entries }).prefault({}),
        })
        .nullish(),
      kernelArguments: words,
      extensions: words,
      kernelType: z.string().optional(),
    })
    .prefault({}),
});
const poolSchema = z.object({
  spec: z.object({
    configuration: z.object({ name: z.string() }).optional(),
    machineConfigSelector: z.object({
      matchLabels: strings,
      matchExpressions: z.array(z.object({ values: z.array(z.string()) })).default([]),
    }),
  }),
});
type Source = z.output<typeof source>;

const ROLE = `${MCO}/role`;
const MACHINE_CONFIG = { apiVersion: MCO_V1, kind: 'MachineConfig' };

/**
 * A stand-in for the Machine Config Operator's render controller, which gives each pool the target that its
 * MachineConfigs make. It selects by role alone. It knows files, units, kernel arguments, extensions and the kernel type,
 * and checks none of them.
 */
export async function renderPools(client: Client, pools: Manifest[]): Promise<void> {
  const all = z.array(source).parse(await client.list(MACHINE_CONFIG));
  for (const pool of pools) {
    const { configuration, machineConfigSelector: selector } = poolSchema.parse(pool).spec;
    const roles = [selector.matchLabels[ROLE], ...selector.matchExpressions.flatMap(({ values }) => values)];
    const sources = all.filter(({ metadata }) => ROLE in metadata.labels && roles.includes(metadata.labels[ROLE]));
    const rendered = render(pool.metadata.name, sources);
    const { name } = rendered.metadata;
    if (name === configuration?.name) continue;
    await client.apply(rendered);
    const named = sources.map(({ metadata }) => ({ ...MACHINE_CONFIG, name: metadata.name }));
    await client.patch(ref(pool, pool.metadata.name), { spec: { configuration: { name, source: named } } });
  }
}

/** The API server lists by name, and the configs of the role `worker` go before all others. */
function render(poolName: string, byName: Source[]): Manifest {
  const isOfWorker = ({ metadata }: Source): number => Number(metadata.labels[ROLE] === 'worker');
  const sources = byName.toSorted((a, b) => isOfWorker(b) - isOfWorker(a));
  const specs = sources.map(({ spec }) => spec);
  const files = mergedBy('path', ...specs.flatMap(({ config }) => config?.storage.files ?? []));
  const units = mergedBy('name', ...specs.flatMap(({ config }) => config?.systemd.units ?? []));
  const spec = {
    config: {
      ignition: { version: '3.5.0' },
      ...(files.length > 0 && { storage: { files: files.map((file) => ({ overwrite: true, ...file })) } }),
      ...(units.length > 0 && { systemd: { units } }),
    },
    kernelArguments: specs.flatMap(({ kernelArguments }) => kernelArguments ?? []),
    extensions: specs.flatMap(({ extensions }) => extensions ?? []),
    kernelType: specs.findLast(({ kernelType }) => kernelType && kernelType !== 'default')?.kernelType ?? 'default',
  };
  const hash = createHash('sha256').update(JSON.stringify(spec)).digest('hex').slice(0, 32);
  const rendered = renderedConfig(`rendered-${poolName}-${hash}`, [], spec);
  // These tell the stand-in for the machines that the config breaks a node.
  const marks = sources.flatMap(({ metadata }) =>
    Object.entries(metadata.annotations).filter(([key]) => key.startsWith('stand-in.')),
  );
  const annotations = { ...strings.parse(rendered.metadata.annotations), ...Object.fromEntries(marks) };
  return { ...rendered, metadata: { ...rendered.metadata, annotations } };
}

function mergedBy(key: string, ...all: Record<string, unknown>[]): object[] {
  const merged = new Map<unknown, object>();
  for (const entry of all) merged.set(entry[key], { ...merged.get(entry[key]), ...entry });
  return [...merged.values()];
}
