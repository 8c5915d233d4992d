import { nameOf } from '../openshift/meta.ts';
import { extensionsOf, isNewerThanKnown } from '../openshift/release-table.ts';
import { describeNewerRelease, POLICIES_UNKNOWN, PRESUMED_NOT_LAYERED } from '../rollouts/caveats.ts';
import type { Rollout } from '../rollouts/health.ts';
import { type About, aboutPool, type Remark, remark } from '../rollouts/remark.ts';
import { cureForMode } from '../rollouts/render/ignition-faults.ts';
import { readIgnition } from '../rollouts/render/read-ignition.ts';
import { unknownExtensions } from '../rollouts/render/refusals.ts';
import { rulesOf } from '../rollouts/render/release-rules.ts';
import type { SourceConfig } from '../rollouts/render/source-config.ts';
import { describeProblem } from '../rollouts/render/source-config.ts';
import { listed } from '../text.ts';
import { overriddenIn } from './overridden.ts';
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
    const message = `MachineConfig ${nameOf(config)} names an extension that this OpenShift release does not know: ${listed(unknown, 5)}. The Machine Config Operator accepts the MachineConfig, but a node may fail to install the extension. Check its name.`;
    if (unknown.length > 0) notes.push(remark('note', about(config), 'UnknownExtension', message));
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
