import { expect, test } from 'vitest';
import { aboutNode, remark } from '../../rollouts/remark.ts';
import { isCoveredByCure } from './read-cures.ts';

const db = { kind: 'PodDisruptionBudget', name: 'db', namespace: 'shop' };
const stuck = { ...remark('blocker', aboutNode('w-0'), 'NodeDegraded', 'Its drain is stuck.'), budgetsInCure: [db] };

test.each([
  ['holds only the stuck node', {}, true],
  ['holds another node too', { heldNodes: ['w-0', 'w-1'] }, false],
  ['has another name', { name: 'cache' }, false],
  ['is in another namespace', { namespace: 'bank' }, false],
  ['has pods that could not be read', { heldNodes: undefined }, false],
])('whether the cure of a stuck drain covers a budget that %s', (_, differences, isCovered) => {
  const budget = { ...remark('warning', db, 'DrainBlocked', 'It is spent.'), ...db, heldNodes: ['w-0'] };
  expect(isCoveredByCure({ ...budget, ...differences }, stuck)).toBe(isCovered);
});
