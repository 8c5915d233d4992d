import * as z from 'zod';
import {
  conditions,
  count,
  flag,
  type Kind,
  type KubeObject,
  listOf,
  metadata,
  onlyMetadataOf,
  section,
  stringMap,
  text,
} from './meta.ts';

export const MCO = 'machineconfiguration.openshift.io';
export const MCO_NAMESPACE = 'openshift-machine-config-operator';
export const NODE_POOL_LABEL = 'hypershift.openshift.io/nodePool';

export type Node = KubeObject;
export const Nodes: Kind<Node> = onlyMetadataOf({ apiVersion: 'v1', kind: 'Node', plural: 'nodes' });

export const wholeNode = z.object({
  metadata: metadata.extend({ managedFields: listOf(z.object({ manager: text, time: text })) }),
  spec: section({ unschedulable: flag, taints: listOf(z.object({ key: text, timeAdded: text })) }),
  status: section({
    conditions: listOf(z.object({ type: text, status: text, lastTransitionTime: text, lastHeartbeatTime: text })),
  }),
});
export type WholeNode = z.output<typeof wholeNode>;

/** A whole node is about ten times the size of its metadata. Read it only where its readiness decides something. */
export const WholeNodes: Kind<WholeNode> = { ...Nodes, schema: wholeNode, metadataOnly: false, pageSize: 100 };

/** An annotation of the Machine Config Operator's. A missing one means "". */
export function mcoAnnotation(object: KubeObject, name: string): string {
  return object.metadata.annotations[`${MCO}/${name}`] ?? '';
}

/** Whether a request to drain or uncordon the node is still open, as it is for a few seconds after each update. */
export function hasOpenDrainRequest(node: Node): boolean {
  return mcoAnnotation(node, 'desiredDrain') !== mcoAnnotation(node, 'lastAppliedDrain');
}

export const Namespaces: Kind = onlyMetadataOf({ apiVersion: 'v1', kind: 'Namespace', plural: 'namespaces' });

const configMap = z.object({ metadata, data: stringMap });
export type ConfigMap = z.output<typeof configMap>;
export const ConfigMaps: Kind<ConfigMap> = {
  apiVersion: 'v1',
  kind: 'ConfigMap',
  plural: 'configmaps',
  namespaced: true,
  schema: configMap,
};

const containerState = section({
  waiting: z.object({ reason: text, message: text }).nullish(),
  terminated: z.object({ exitCode: z.number().optional(), reason: text, message: text }).nullish(),
});
const pod = z.object({
  metadata,
  spec: section({ nodeName: text, nodeSelector: stringMap }),
  status: section({
    phase: text,
    reason: text,
    message: text,
    startTime: text,
    conditions,
    containerStatuses: listOf(z.object({ restartCount: count, state: containerState, lastState: containerState })),
  }),
});
export type Pod = z.output<typeof pod>;
export const Pods: Kind<Pod> = { apiVersion: 'v1', kind: 'Pod', plural: 'pods', namespaced: true, schema: pod };

/** The name of every singleton of OpenShift's. */
export const CLUSTER = 'cluster';
