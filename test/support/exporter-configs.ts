// The exact text that the NUMA operator writes into the topology exporter's ConfigMap.

/** The settings `SINGLE_NODE`, which the nodes run before a change. */
export const OLD = 'kubelet:\n  topologyManagerPolicy: single-numa-node\n  topologyManagerScope: container\n';
/** The settings `RESTRICTED`, which the change asks for. */
export const NEW = 'kubelet:\n  topologyManagerPolicy: restricted\n  topologyManagerScope: pod\n';
/** The settings of `OLD`, in the flat layout of older releases of the operator. */
export const FLAT = 'podExcludes: null\ntopologyManagerPolicy: single-numa-node\ntopologyManagerScope: container\n';
