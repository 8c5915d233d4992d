import { describe, expect, test } from 'vitest';
import {
  cluster,
  config,
  costs,
  edited,
  named,
  newArgument,
  newChrony,
  said,
  textFile,
  whatIf,
  withFiles,
} from '../../test/support/what-if.ts';

describe('a pool whose present target Poolwarden cannot reproduce', () => {
  const partial = cluster.filter(({ metadata }) => metadata.name !== '50-args');
  const free = config('60-free', withFiles(textFile('/etc/free')));

  test('is never promised that there will be no reboot', async () => {
    expect(costs(await whatIf(cluster, [free], { isDump: true }))[1]).toBe('no reboot');
    const report = await whatIf(partial, [free], { isDump: true });
    expect(costs(report)).toEqual(['nothing', 'unknown?', 'unknown?']);
    expect(said(report.worker, 'NotExact')).toMatch(/lack.*50-args/);
    expect(costs(await whatIf(partial, [], { deleted: ['mc/50-args'], isDump: true }))[1]).toBe('unknown?');
  });

  test('still gets the answers that are certain', async () => {
    expect(costs(await whatIf(partial, [newArgument], { isDump: true }))[1]).toBe('reboot?');
    expect(costs(await whatIf(partial, [named(cluster, '50-args')], { isDump: true }))[1]).toBe('nothing');
  });

  test('is reported with the file that differs', async () => {
    const drifted = edited(cluster, '50-chrony', (each) => Object.assign(each, newChrony));
    expect(said((await whatIf(drifted, [free])).worker, 'NotExact')).toContain('differ in /etc/chrony.conf');
  });

  test('may lack its target, or have it stripped', async () => {
    const lacking = cluster.filter(({ metadata }) => metadata.name !== 'rendered-worker-1');
    const stripped = edited(cluster, 'rendered-worker-1', (each) => Object.assign(each, { spec: {} }));
    for (const dump of [lacking, stripped]) {
      const report = await whatIf(dump, [free], { isDump: true });
      expect([costs(report)[1], report.fails]).toEqual(['unknown?', false]);
    }
  });
});
