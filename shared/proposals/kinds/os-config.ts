import { distinct } from '../../data.ts';
import { MCO } from '../../openshift/core.ts';
import { OsConfigs } from '../../openshift/layering.ts';
import { type Consequence, describeEdit, estimated, noted, warned } from '../consequences.ts';
import { type Draft, everyPool } from '../draft.ts';
import type { Edit } from '../edits.ts';
import { isSameValue, type Manifest, parseAs, specOf } from '../manifest.ts';

/** A new or changed MachineOSConfig starts an image build. Without one, a pool returns to the release's own image. */
export function judgeOsConfig(edit: Edit, draft: Draft): Consequence[] {
  const { before, after } = edit;
  const poolOf = (config: Manifest | undefined): string | undefined => config && parseAs(OsConfigs.schema, config).pool;
  const oldPool = poolOf(before);
  const newPool = poolOf(after);
  if (!edit.isBeforeKnown) {
    const message = `Poolwarden cannot see whether MachineOSConfig ${edit.name} exists in the cluster. If the proposal creates, changes or deletes it, the nodes reboot into another OS image. If you use a dump, add the output of: oc get machineosconfigs -o yaml`;
    const pools = newPool ? [newPool] : everyPool(draft);
    return [estimated(edit, pools, { cost: after ? 'reboot' : 'unknown', cause: 'image' }, message)];
  }
  const asksForRebuild = !!after && `${MCO}/rebuild` in after.metadata.annotations;
  if (isSameValue(withDefaults(before), withDefaults(after)) && !asksForRebuild) return [];

  return distinct([oldPool, newPool].filter((pool) => pool !== undefined)).map((pool) => {
    const subject = describeEdit(edit);
    if (!draft.pools.has(pool))
      return warned(edit, [], 'NoPoolSelects', `${subject} reaches no node, because there is no pool ${pool}.`);
    draft.images.set(pool, pool === newPool ? 'built' : 'dropped');
    const built = `${subject} starts the build of a new OS image. The nodes then reboot into that image.`;
    const dropped = `${subject} ends the use of a layered OS image in pool ${pool}. The nodes reboot into the standard image of the OpenShift release.`;
    return pool === newPool ? noted(edit, [pool], 'ImageBuild', built) : noted(edit, [pool], 'ImageDropped', dropped);
  });
}

function withDefaults(config: Manifest | undefined): unknown {
  const { containerFile, ...spec } = specOf(config);
  const files = Array.isArray(containerFile) ? containerFile : [];
  return { ...spec, containerFile: files.map((file) => ({ containerfileArch: 'NoArch', ...file })) };
}
