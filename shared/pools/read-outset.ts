import type { Reader } from '../cluster/reader.ts';
import { ifKnown, orUnknown } from '../errors.ts';
import { MachineConfigs } from '../openshift/machine-configs.ts';
import { nameOf } from '../openshift/meta.ts';
import { openShiftReleaseOf } from '../openshift/release-table.ts';
import { costOf, forecastOf } from '../rollouts/forecast.ts';
import type { Leg } from '../rollouts/history/format.ts';
import type { Outset } from '../rollouts/history/record.ts';
import { type Sighting, startsOf } from '../rollouts/history/sighting.ts';
import { clip } from '../text.ts';
import { unknownCost } from './outlook/outlook.ts';
import { readPolicies, readRollout } from './read-rollout.ts';

const MOST_STARTS = 5;
const MOST_CAUSES = 6;

/**
 * What a rollout that was just found does. Each config that nodes start from gets its own cost, because a node that has
 * part of the change already may not reboot when the others do.
 */
export async function readOutset(reader: Reader, sighting: Sighting): Promise<Outset> {
  const names = startsOf(sighting);
  const blank = { ...unknownCost(names[0] ?? '', sighting.pool.spec.configuration.name) };
  const found = await orUnknown(() => compare(reader, sighting, names.slice(0, MOST_STARTS)));
  const { release = { from: null, to: null }, legs = {}, forecast } = ifKnown(found) ?? {};
  return { release, legs, forecast: forecast ?? blank };
}

async function compare(reader: Reader, { pool, nodes }: Sighting, names: string[]): Promise<Partial<Outset>> {
  const [{ change, image }, policies, to, ...configs] = await Promise.all([
    readRollout(reader, pool),
    readPolicies(reader),
    reader.getReferenced(MachineConfigs, pool.spec.configuration.name),
    ...names.map((name) => reader.getReferenced(MachineConfigs, name)),
  ]);
  const starts = configs.filter((config) => config !== undefined);
  const [from] = configs;
  if (!to || !from) return {};
  // If every node has finished already, the two configs still show the cost. What a layered image cost is not known then.
  const whole =
    change?.pending ??
    (image ? undefined : { from, to, nodes: [...nodes.values()], nodesLeft: 0, policies, mayBeLayered: false });
  const each = starts.flatMap((start) =>
    whole ? { start, ...forecastOf({ ...whole, journeys: [{ start, nodes: [] }] }, image) } : [],
  );
  const legs = each.map(({ start, forecast, because }): [string, Leg] => [
    nameOf(start),
    { cost: costOf(forecast), because: because.slice(0, MOST_CAUSES).map((cause) => clip(cause, 160)) },
  ]);
  const forecast = change?.forecast ?? each[0]?.forecast;
  const releases = starts.filter((start) => start !== to || starts.length === 1).map(openShiftReleaseOf);
  const [oldest] = releases.sort((a, b) => a.localeCompare(b, 'en', { numeric: true }));
  return {
    release: { from: oldest || null, to: openShiftReleaseOf(to) || null },
    legs: Object.fromEntries(legs),
    forecast: forecast && { ...forecast },
  };
}
