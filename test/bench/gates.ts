import { disruptionPolicies, RESTART_CHRONY } from '../../sandbox/objects/machine-config.ts';
import { poolWithChanges } from '../../sandbox/objects/window.ts';
import { prefixed } from '../support/window.ts';
import { timeOf, timeOfStop } from './commands.ts';
import { create } from './fleet.ts';
import { inParallel, limitRow, ratioRow, sideBySide } from './tools.ts';

const ZONES = ['Europe/Berlin', 'America/New_York', 'Asia/Tokyo', 'UTC'];

/** Each has three nodes, and a reboot pending. */
function addPools({ admin }, from, to) {
  return inParallel(to - from, 4, async (n) => {
    const { pool, nodes, configs, objects } = poolWithChanges(`p${from + n}`, 3);
    pool.spec.configuration.name = configs.reboot;
    const used = objects.filter(({ metadata }) => [configs.start, configs.reboot].includes(metadata.name));
    await create(admin, [...used, ...nodes, pool]);
    return pool;
  });
}

export async function gates(sandbox) {
  await sandbox.admin.apply(disruptionPolicies({ files: [RESTART_CHRONY] }));
  const few = await addPools(sandbox, 0, 20);
  const [stopOfFew] = await sideBySide(3, 1, () => timeOfStop(sandbox));
  const pools = [...few, ...(await addPools(sandbox, 20, 200))];
  const [stopOfMany] = await sideBySide(3, 0, () => timeOfStop(sandbox));

  const withWindows =
    (windowOf, ...words) =>
    async () => {
      await inParallel(pools.length, 4, (n) => sandbox.admin.annotate(pools[n], prefixed({ window: windowOf(n) })));
      return timeOf(sandbox, ...words);
    };
  const [plain, listed] = await sideBySide(
    3,
    1,
    withWindows(() => null, 'pools'),
    withWindows((n) => `daily ${10 + (n % 12)}:00-23:00 ${ZONES[n % ZONES.length]}`, 'window', 'list'),
  );
  return [
    limitRow('stop --all on 20 pools, until the command ends', stopOfFew, 2000, 'ms'),
    ratioRow('  on 200 pools / 20', stopOfMany, stopOfFew, 12),
    ratioRow('window list on 200 daily windows / pools on 200 without', listed, plain, 2),
  ];
}
