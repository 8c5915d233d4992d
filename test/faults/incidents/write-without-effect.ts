import { expect } from 'vitest';
import { watchAudit } from '../../support/audit.ts';
import { ledgerEntry } from '../cluster-state.ts';

/** Objects that are patched in the story's first phase, each with the function, rule and key that patch it. */
const TARGETS = [
  { object: 'nodes/a', fn: 'mcd-pod', rule: 'upgrade-pod', key: 'a' },
  { object: 'machineconfigpools/held', fn: 'pool-paused', rule: 'rollout', key: 'held' },
  { object: 'nodes/cluster', fn: 'node-config', rule: 'latency-profile', key: 'cluster' },
  {
    object: 'numaresourcesoperators/numaresourcesoperator',
    fn: 'numa-operator',
    rule: 'numa-status',
    key: 'numaresourcesoperator',
  },
];

/** The budget is five writes. Two processes can run the same rule, and if both make a write at once it counts once. */
const MOST_WRITES = 2 * 5;

/**
 * Every patch of one object loses its changes on the way, as if a mutating webhook undid them. The API server answers
 * 200 with the unchanged object. The function must count these writes, give up, and report `BudgetSpent`. Once the
 * webhook is gone, a forced retry must finish the work.
 */
export function writeWithoutEffect({ pick }, { sandbox, admin, copies, faults }) {
  const { object, fn, rule, key } = pick(TARGETS);
  let audit;
  let inSweeps = 0;
  const accepted = async () => (await audit.writes()).filter((write) => write === `patch ${object}`).length;
  return {
    phase: 0,
    begin() {
      audit = watchAudit(sandbox);
      faults.mutate = ({ method, path, body }) => {
        if (method !== 'PATCH' || !path.replace(/\/status$/, '').endsWith(`/${object}`)) return undefined;
        // A write whose answer is lost is rightly made again, so only those that meet no other fault have a limit.
        if (!faults.isOn) inSweeps++;
        return JSON.stringify(onlyPrecondition(JSON.parse(body)));
      };
    },
    async finish() {
      const made = await accepted();
      expect(made, `patches of ${object} that were accepted without effect`).toBeGreaterThan(0);
      expect(inSweeps, `patches of ${object} in one sweep`).toBeLessThanOrEqual(MOST_WRITES);
      await copies.sweep(fn);
      expect(await accepted(), `patches of ${object}, after another sweep`).toBe(made);
      const { last } = await ledgerEntry(admin, rule, key);
      expect(last, `what ${rule} reports`).toMatchObject({ outcome: 'blocked', reason: 'BudgetSpent' });

      faults.mutate = () => undefined;
      const retry = await (await copies.get(fn, 0)).retry(await sandbox.retryToken(), { name: key, force: true });
      expect(retry.status, retry.text).toBe(200);
      // The write that has now landed would send events, and the function's other rules may have work because of it.
      await copies.sweep(fn);
    },
  };
}

function onlyPrecondition(patch) {
  return Array.isArray(patch)
    ? patch.filter(({ path }) => path === '/metadata/resourceVersion')
    : { metadata: { resourceVersion: patch.metadata.resourceVersion } };
}
