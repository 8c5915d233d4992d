import { createHash } from 'node:crypto';
import type { Manifest } from '../manifest.ts';
import { condition, MCO, mcoAnnotations } from './core.ts';
import { MCO_V1, machineConfig } from './machine-config.ts';

const REPOSITORY = 'registry.example.com/os/layered';

export function imageNamed(name: string): string {
  return `${REPOSITORY}@sha256:${createHash('sha256').update(name).digest('hex')}`;
}

export function renderedConfig(name: string, files: object[] = [], spec: object = {}, release = '4.20.1'): Manifest {
  return machineConfig(name, files, spec, { annotations: mcoAnnotations({ 'release-image-version': release }) });
}

export function osConfig(pool: string, image?: string, currentBuild?: string): Manifest {
  return {
    apiVersion: MCO_V1,
    kind: 'MachineOSConfig',
    metadata: { name: pool, annotations: currentBuild ? { [`${MCO}/current-machine-os-build`]: currentBuild } : {} },
    spec: {
      machineConfigPool: { name: pool },
      imageBuilder: { imageBuilderType: 'Job' },
      renderedImagePushSecret: { name: 'push' },
      renderedImagePushSpec: `${REPOSITORY}:latest`,
    },
    status: { currentImagePullSpec: image },
  };
}

export function osBuild(name: string, pool: string, rendered: string, state?: string, image?: string): Manifest {
  return {
    apiVersion: MCO_V1,
    kind: 'MachineOSBuild',
    metadata: { name },
    spec: {
      machineConfig: { name: rendered },
      machineOSConfig: { name: pool },
      renderedImagePushSpec: `${REPOSITORY}:${name}`,
    },
    status: state && { conditions: [condition(state, true)], digestedImagePushSpec: image },
  };
}

/** `clusterPolicies` as the Machine Config Operator publishes them. */
export function disruptionPolicies(clusterPolicies: object): Manifest {
  return {
    apiVersion: 'operator.openshift.io/v1',
    kind: 'MachineConfiguration',
    metadata: { name: 'cluster' },
    spec: { managementState: 'Managed' },
    status: { observedGeneration: 1, nodeDisruptionPolicyStatus: { clusterPolicies } },
  };
}

export const RESTART_CHRONY = {
  path: '/etc/chrony.conf',
  actions: [{ type: 'Restart', restart: { serviceName: 'chronyd.service' } }],
};
