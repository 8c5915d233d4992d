import * as z from 'zod';
import { MCO } from './core.ts';
import { conditions, type Kind, metadata, section, text } from './meta.ts';

// On-cluster layering. v1alpha1 spells the same fields differently; both are read into one shape.
const versions = { apiVersion: `${MCO}/v1`, olderApiVersion: `${MCO}/v1alpha1` };
const reference = section({ name: text });

const osConfig = z
  .object({
    metadata,
    spec: section({ machineConfigPool: reference }),
    status: section({ currentImagePullSpec: text, currentImagePullspec: text }),
  })
  .transform(({ metadata, spec, status }) => ({
    metadata,
    pool: spec.machineConfigPool.name,
    pullspec: status.currentImagePullSpec || status.currentImagePullspec,
  }));
export type OsConfig = z.output<typeof osConfig>;
export const OsConfigs: Kind<OsConfig> = {
  ...versions,
  kind: 'MachineOSConfig',
  plural: 'machineosconfigs',
  schema: osConfig,
};

const STATES = ['Failed', 'Interrupted', 'Succeeded', 'Building', 'Prepared'] as const;

const osBuild = z
  .object({
    metadata,
    spec: section({ machineConfig: reference, desiredConfig: reference, machineOSConfig: reference }),
    status: section({ conditions, digestedImagePushSpec: text, finalImagePullspec: text }),
  })
  .transform(({ metadata, spec, status }) => {
    const trueOnes = status.conditions.filter((condition) => condition.status === 'True');
    const state = STATES.find((type) => trueOnes.some((condition) => condition.type === type));
    return {
      metadata,
      renderedConfig: spec.machineConfig.name || spec.desiredConfig.name,
      osConfig: spec.machineOSConfig.name,
      image: status.digestedImagePushSpec || status.finalImagePullspec,
      state: state ?? ('NotStarted' as const),
      message: trueOnes.find((condition) => condition.type === state)?.message ?? '',
    };
  });
export type OsBuild = z.output<typeof osBuild>;
export const OsBuilds: Kind<OsBuild> = {
  ...versions,
  kind: 'MachineOSBuild',
  plural: 'machineosbuilds',
  schema: osBuild,
};

/** The MachineOSConfig that makes a pool layered. One that is being deleted no longer counts. */
export function osConfigFor(poolName: string, configs: OsConfig[]): OsConfig | undefined {
  return configs.find(({ pool, metadata }) => pool === poolName && !metadata.deletionTimestamp);
}
