import type { ReadGrant } from '../../shared/engine/access.ts';
import { Pods } from '../../shared/openshift/core.ts';
import { DisruptionBudgets } from '../../shared/openshift/disruption-budgets.ts';
import { poolHealth } from '../../shared/rules/pool-health/index.ts';

/** What `pools` reads, and so what it takes from files. */
export const poolsReads: ReadGrant[] = [
  ...poolHealth.access.reads,
  { resource: DisruptionBudgets, verbs: ['list'] },
  { resource: Pods, verbs: ['list'] },
];
