import { distinct, leavesOf } from '../data.ts';
import { nameOf } from '../openshift/meta.ts';
import { extensionsOf, isNewerThanKnown } from '../openshift/release-table.ts';
import { describeNewerRelease, POLICIES_UNKNOWN, PRESUMED_NOT_LAYERED } from '../rollouts/caveats.ts';
import type { Rollout } from '../rollouts/health.ts';
import { type About, aboutPool, type Remark, remark } from '../rollouts/remark.ts';
import { cureForMode } from '../rollouts/render/ignition-faults.ts';
import { filesOf, unitsOf } from '../rollouts/render/ignition-schema.ts';
import { readIgnition } from '../rollouts/render/read-ignition.ts';
import { unknownExtensions } from '../rollouts/render/refusals.ts';
import { rulesOf } from '../rollouts/render/release-rules.ts';
import { IMAGE_FIELDS } from '../rollouts/render/render.ts';
import { describeProblem, type SourceConfig } from '../rollouts/render/source-config.ts';
import { listed } from '../text.ts';
import { isSameValue } from './manifest.ts';
import type { RenderedPool } from './render-pool.ts';

/** What there is to say about a rendering that succeeds. */
export function renderingNotes(
  pool: string,
  { rendering, result, target }: RenderedPool,
  change: Rollout['change'],
): Remark[] {
  const sources = rendering?.sources ?? [];
  const proposed = sources.filter(({ origin }) => origin);
  const about = (config: SourceConfig): About => ({ kind: 'MachineConfig', name: nameOf(config) });
  const notes = overriddenIn(sources);
  if (!change && !result && notes.length === 0) {
    const renders = (name: string): string =>
      `The proposed MachineConfig ${name} changes nothing on the nodes, because the pool's rendered config stays the same.`;
    notes.push(...proposed.map((config) => remark('note', about(config), 'NoEffect', renders(nameOf(config)))));
    for (const { kind, name } of sources.flatMap(({ isLikeness, metadata }) =>
      isLikeness ? metadata.ownerReferences : [],
    )) {
      const message = `${kind} ${name} changes nothing on the nodes, because this pool's files come out the same with it.`;
      notes.push(remark('note', { kind, name }, 'NoEffect', message));
    }
  }
  for (const config of proposed) {
    // Where the release's extensions are known for sure, an unknown one is a blocker.
    const unknown = extensionsOf(target) ? [] : unknownExtensions(config, rulesOf(target));
    if (unknown.length > 0)
      notes.push(remark('note', about(config), 'UnknownExtension', describeUnknownExtensions(config, unknown)));
    notes.push(...describeCutModes(config).map((text) => remark('warning', about(config), 'WrongMode', text)));
  }
  if ((rendering || change) && isNewerThanKnown(target))
    notes.push(remark('note', aboutPool(pool), 'NewerRelease', describeNewerRelease(target)));
  if (
    change?.forecast.reboot === null &&
    !change.pending.policies &&
    change.effects.length > (change.pending.estimated?.length ?? 0)
  ) {
    const message = `${POLICIES_UNKNOWN} If you use a dump, add the output of: oc get machineconfiguration cluster -o yaml`;
    notes.push(remark('note', aboutPool(pool), 'PoliciesUnavailable', message));
  }
  if (change?.pending.mayBeLayered) {
    const message = `${PRESUMED_NOT_LAYERED} To be sure, add the output of: oc get nodes -o yaml`;
    notes.push(remark('note', aboutPool(pool), 'MayBeLayered', message));
  }
  return notes;
}

function describeCutModes(config: SourceConfig): string[] {
  return (readIgnition(config).cutModes ?? []).map(({ path, mode }) => {
    const permissions = ((mode ?? 0) & 0o777).toString(8).padStart(4, '0');
    const problem = `is ${mode}, so the nodes give it the permissions ${permissions}`;
    return describeProblem({ config, field: `the mode of ${path}`, problem, cure: cureForMode(mode ?? 0) });
  });
}

export function renderFailures(pool: string, { failures }: RenderedPool): Remark[] {
  return failures.map((problem) => ({
    severity: 'blocker',
    reason: 'RenderFails',
    kind: problem.config ? 'MachineConfig' : 'MachineConfigPool',
    name: problem.config?.metadata.name ?? pool,
    message: describeProblem(problem),
  }));
}

/** Notes the fields of each proposed config that a later config sets to another value. `sources` are in merge order. */
function overriddenIn(sources: SourceConfig[]): Remark[] {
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
      return remark(
        'note',
        { kind: 'MachineConfig', name: nameOf(source) },
        'Overridden',
        describeOverridden(source, fields, winner),
      );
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

function describeUnknownExtensions(config: SourceConfig, unknown: string[]): string {
  return (
    `MachineConfig ${nameOf(config)} names an extension that this OpenShift release does not know: ` +
    `${listed(unknown, 5)}. The Machine Config Operator accepts the MachineConfig, but a node may fail to install ` +
    'the extension. Check its name.'
  );
}

function describeOverridden(source: SourceConfig, fields: string, winner: string): string {
  return (
    `MachineConfig ${nameOf(source)} has no effect on ${fields}, ` +
    `because MachineConfig ${winner} is merged later and sets another value. ` +
    `Make the change in MachineConfig ${winner}, or in a MachineConfig that is merged after it.`
  );
}
