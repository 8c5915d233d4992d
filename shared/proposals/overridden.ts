import { distinct, leavesOf } from '../data.ts';
import { nameOf } from '../openshift/meta.ts';
import { type Remark, remark } from '../rollouts/remark.ts';
import { filesOf, unitsOf } from '../rollouts/render/ignition-schema.ts';
import { readIgnition } from '../rollouts/render/read-ignition.ts';
import { IMAGE_FIELDS } from '../rollouts/render/render.ts';
import type { SourceConfig } from '../rollouts/render/source-config.ts';
import { listed } from '../text.ts';
import { isSameValue } from './manifest.ts';

/** Notes the fields of each proposed config that a later config sets to another value. `sources` are in merge order. */
export function overriddenIn(sources: SourceConfig[]): Remark[] {
  if (!sources.some(({ origin }) => origin)) return [];
  const given = sources.map((source) => ({ source, values: valuesOf(source) }));
  const winners = new Map(
    given.flatMap(({ source, values }) => values.map(([field, value]) => [field, { source, value }])),
  );
  return given.flatMap(({ source, values }) => {
    const lost = (source.origin ? values : []).flatMap(([field, value]) => {
      const winner = winners.get(field);
      return winner && !isSameValue(winner.value, value) ? [{ field, winner: nameOf(winner.source) }] : [];
    });
    return distinct(lost.map(({ winner }) => winner)).map((winner) => {
      const fields = listed(
        lost.filter((each) => each.winner === winner).map(({ field }) => field),
        5,
      );
      const message = `MachineConfig ${nameOf(source)} has no effect on ${fields}, because MachineConfig ${winner} is merged later and sets another value. Make the change in MachineConfig ${winner}, or in a MachineConfig that is merged after it.`;
      return remark('note', { kind: 'MachineConfig', name: nameOf(source) }, 'Overridden', message);
    });
  });
}

/** The values for which only the last config counts. Each is paired with a field name that is safe to show. */
function valuesOf(source: SourceConfig): [string, unknown][] {
  const { config } = readIgnition(source);
  const fieldsOf = (what: string, entry: Record<string, unknown>): [string, unknown][] =>
    leavesOf(entry).map(([field, value]) => [`${field.replace(/\.source$/, '')} of ${what}`, value]);
  const scalars = (['kernelType', ...IMAGE_FIELDS] as const).filter((field) => source.spec[field]);
  return [
    ...scalars
      .filter((field) => source.spec[field] !== 'default')
      .map((field): [string, unknown] => [field, source.spec[field]]),
    ...filesOf(config).flatMap(({ path, ...file }) => fieldsOf(path, file)),
    ...unitsOf(config).flatMap(({ name, dropins, ...unit }) => [
      ...fieldsOf(name, unit),
      ...(dropins ?? []).flatMap(({ name: dropIn, ...rest }) => fieldsOf(`${name}.d/${dropIn}`, rest)),
    ]),
  ];
}
