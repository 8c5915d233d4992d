import type { Reader } from '../../cluster/reader.ts';
import { ifKnown, orUnknown } from '../../errors.ts';
import { heldByPerson } from '../../gates/stop.ts';
import type { ClusterVersion } from '../../openshift/cluster-version.ts';
import { ClusterVersions } from '../../openshift/cluster-version.ts';
import { nameOf } from '../../openshift/meta.ts';
import type { Health } from '../../rollouts/health.ts';
import { releasesOf } from '../../rollouts/releases.ts';
import type { Remark } from '../../rollouts/remark.ts';
import { aboutPool, remark } from '../../rollouts/remark.ts';
import { quoted } from '../../text.ts';

/** Nothing is said if the ClusterVersion cannot be read. `forbiddenReads` reports a refusal. */
export async function readUpgrade(reader: Reader, health: Health): Promise<Remark[]> {
  const versions = await orUnknown(() => reader.list(ClusterVersions, { ifUncollected: 'none' }));
  return (ifKnown(versions) ?? []).flatMap((version) => upgradeRemarks(health, version));
}

/**
 * What the cluster's upgrade means for a pool. The Machine Config Operator is upgraded almost last, so for most of an
 * upgrade the pools still look finished.
 */
function upgradeRemarks(health: Health, { status: { desired, history } }: ClusterVersion): Remark[] {
  const { pool, isChangePending } = health;
  const { from, to } = releasesOf(health);
  if (!desired.version) return [];
  const goal = quoted(desired.version, 60);
  const isUpgrading = history[0]?.state !== 'Completed' && history.length > 1;
  const isAhead = to ? to !== desired.version : isUpgrading;
  const held = heldByPerson(pool);
  const isLeftOut = !!held && (isAhead || (!!from && from !== desired.version));
  const warning = (reason: 'UpgradeAhead' | 'UpgradeLeavesOut', brief: string, message: string): Remark => ({
    ...remark('warning', aboutPool(nameOf(pool)), reason, message),
    brief,
  });
  const remarks: Remark[] = [];
  if (isAhead) {
    const has = to ? 'has not reached' : 'may not have reached';
    const message = `The cluster's upgrade to ${goal} ${has} pool ${nameOf(pool)} yet. Each node will drain and reboot for it, and that is not in this forecast.`;
    remarks.push(warning('UpgradeAhead', `the upgrade to ${goal} is still to come`, message));
  }
  if (isLeftOut) {
    const message = `Pool ${nameOf(pool)} is ${held}, so the upgrade to ${goal} leaves it out until someone ${held === 'stopped' ? 'resumes' : 'unpauses'} it.${secondReboot(from, desired.version, isAhead && isChangePending)}`;
    remarks.push(warning('UpgradeLeavesOut', `left out of the upgrade to ${goal}`, message));
  }
  return remarks;
}

/** An EUS upgrade goes from one even minor release to the next, with the pools paused so that they reboot only once. */
function secondReboot(from: string | null, goal: string, waitsForOtherTarget: boolean): string {
  if (waitsForOtherTarget)
    return ' If you unpause it now, its nodes take the waiting change first, and then reboot again for the upgrade.';
  const [was = Number.NaN, is] = [from ?? '', goal].map((release) => Number(/^4\.(\d+)/.exec(release)?.[1]));
  return was % 2 === 0 && is === was + 1
    ? ` If this is the first half of an EUS upgrade to 4.${was + 2}, unpausing it now costs each node a second reboot.`
    : '';
}
