import { MCO_NAMESPACE, mcoAnnotation, type Node } from '../../openshift/core.ts';
import { nameOf } from '../../openshift/meta.ts';
import type { Pool } from '../../openshift/pools.ts';
import type { StallReason } from '../../reasons.ts';
import { counted, quotedReason, shellWord } from '../../text.ts';
import type { Health } from '../health.ts';
import { isFailing } from '../node-state.ts';
import type { Remark } from '../remark.ts';
import { mentions } from '../remark.ts';
import { faultsOf } from '../standstill.ts';

const CONTROLLER_LOG = 'deploy/machine-config-controller -c machine-config-controller';

export function degradedNodes({ nodes }: Health): Remark<StallReason>[] {
  return nodes.filter(isFailing).map((node) => {
    const name = nameOf(node);
    const state = mcoAnnotation(node, 'state');
    const reason = quotedReason(mcoAnnotation(node, 'reason'));
    const pod = `$(oc get pod -n ${MCO_NAMESPACE} -l k8s-app=machine-config-daemon --field-selector ${shellWord(`spec.nodeName=${name}`)} -o name)`;
    // Since 4.11 the controller drains the nodes, and only its log names the pod that cannot be evicted.
    const log = /drain/i.test(reason) ? CONTROLLER_LOG : `${pod} -c machine-config-daemon`;
    return {
      severity: 'blocker',
      reason: 'NodeDegraded',
      kind: 'Node',
      name,
      brief: `${name} is ${state}: ${reason}`,
      message: `Node ${name} is ${state} (${reason}). To read the log: oc logs -n ${MCO_NAMESPACE} ${log}`,
    };
  });
}

export function nodesWithoutConfig({ pool, nodes, missingConfigs }: Health): Remark<StallReason>[] {
  const target = pool.spec.configuration.name;
  return missingConfigs.flatMap((config): Remark<StallReason>[] => {
    const names = (node: Node): boolean =>
      ['currentConfig', 'desiredConfig'].some((key) => mcoAnnotation(node, key) === config);
    const [node, ...others] = nodes.filter(names);
    // If the pool's target is deleted, the operator normally renders it again within seconds.
    const wait = config === target ? { about: `render of ${config}` } : undefined;
    if (!node) {
      const message = `MachineConfig ${config}, the target of pool ${nameOf(pool)}, does not exist, so no node can update. The Machine Config Operator normally renders it again within seconds. To see why it has not: oc logs -n ${MCO_NAMESPACE} ${CONTROLLER_LOG}`;
      return [
        {
          severity: 'blocker',
          reason: 'NodeConfigMissing',
          kind: 'MachineConfig',
          name: config,
          brief: 'the target config does not exist',
          message,
          wait,
        },
      ];
    }
    const who =
      others.length > 0
        ? `Node ${nameOf(node)} and ${counted(others.length, 'other node')} refer to`
        : `Node ${nameOf(node)} refers to`;
    return [
      {
        severity: 'blocker',
        reason: 'NodeConfigMissing',
        kind: 'Node',
        name: nameOf(node),
        brief: `${nameOf(node)} refers to a config that does not exist`,
        message: `${who} MachineConfig ${config}, which does not exist. A node cannot update without that MachineConfig. Restore it from a backup, or from the file /etc/machine-config-daemon/currentconfig on a node that runs it. To open a shell on the node: oc debug ${shellWord(`node/${nameOf(node)}`)}`,
        wait,
      },
    ];
  });
}

/** The faults that the pool's own status reports. A fault is left out if a blocker in `known` already describes it. */
export function degradedPool(pool: Pool, known: Remark<StallReason>[]): Remark<StallReason>[] {
  const { degradedMachineCount } = pool.status;
  const counts =
    degradedMachineCount > 0
      ? [{ type: 'NodeDegraded', reason: '', message: `${counted(degradedMachineCount, 'node')} degraded` }]
      : [];
  const faults = faultsOf(pool).length > 0 ? faultsOf(pool) : counts;
  const name = nameOf(pool);
  return faults.flatMap(({ type, reason, message }): Remark<StallReason>[] => {
    if (
      ['NodeDegraded', 'Degraded'].includes(type) &&
      mentions(known, 'NodeDegraded') &&
      (type !== 'Degraded' || !message)
    )
      return [];
    if (type.endsWith('BuildDegraded') && mentions(known, 'BuildFailed')) return [];
    const quote = quotedReason(message || reason);
    const cannotRender = type === 'RenderDegraded';
    const effect = cannotRender
      ? ' No later change reaches its nodes until the MachineConfig at fault is corrected or deleted.'
      : '';
    return [
      {
        severity: 'blocker',
        reason: cannotRender ? 'RenderDegraded' : 'PoolDegraded',
        kind: 'MachineConfigPool',
        name,
        brief: `${cannotRender ? 'cannot render' : type}: ${quote}`,
        message: `Pool ${name} has the condition ${type} (${quote}).${effect} To see the details: oc describe machineconfigpool ${shellWord(name)}`,
      },
    ];
  });
}
