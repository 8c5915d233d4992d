import { ConfigMaps, Namespaces, Nodes, Pods } from './core.ts';
import { MachineConfigurations } from './disruption.ts';
import { KubeletConfigs } from './kubelet-configs.ts';
import { NodeConfigs, OPERANDS } from './latency.ts';
import { OsBuilds, OsConfigs } from './layering.ts';
import { MachineConfigs } from './machine-configs.ts';
import type { Kind } from './meta.ts';
import { NumaOperators } from './numa.ts';
import { Pools } from './pools.ts';

/** Every kind that a rule reads. */
export const openshiftKinds: Kind[] = [
  Nodes,
  Namespaces,
  Pods,
  ConfigMaps,
  Pools,
  MachineConfigs,
  KubeletConfigs,
  NumaOperators,
  NodeConfigs,
  ...OPERANDS.map(({ kind }) => kind),
  OsConfigs,
  OsBuilds,
  MachineConfigurations,
];
