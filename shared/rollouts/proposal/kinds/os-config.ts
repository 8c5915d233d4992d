import { distinct } from '../../../data.ts';
import { MCO } from '../../../openshift/core.ts';
import { OsConfigs } from '../../../openshift/layering.ts';
import { type Draft, everyPool } from '../draft.ts';
import type { Edit } from '../edits.ts';
import { describeEdit, estimated, type Finding, noted } from '../findings.ts';
import { isSameValue, type Manifest, parseAs, specOf } from '../manifest.ts';

/** A new or changed MachineOSConfig has an image built. Without one, a pool goes back to the release's image. */
export function judgeOsConfig(edit: Edit, draft: Draft): Finding[] {
  const { before, after } = edit;
  const poolOf = (config: Manifest | undefined): string | undefined => config && parseAs(OsConfigs.schema, config).pool;
  const [oldPool, newPool] = [poolOf(before), poolOf(after)];
  if (!edit.isBeforeKnown) {
    const message = `The files do not show whether MachineOSConfig ${edit.name} exists. If it is new, changed or deleted, the nodes reboot into another image. Add the output of: oc get machineosconfigs -o yaml`;
    return [
      estimated(
        edit,
        newPool ? [newPool] : everyPool(draft),
        { cost: after ? 'reboot' : 'unknown', cause: 'image' },
        message,
      ),
    ];
  }
  const asksForRebuild = !!after && `${MCO}/rebuild` in after.metadata.annotations;
  if (isSameValue(withDefaults(before), withDefaults(after)) && !asksForRebuild) return [];

  return distinct([oldPool, newPool].filter((pool) => pool !== undefined)).map((pool) => {
    if (!draft.pools.has(pool))
      return noted(edit, [], 'NoPoolSelects', `${describeEdit(edit)} reaches no node, as there is no pool ${pool}.`);
    draft.images.set(pool, pool === newPool ? 'built' : 'dropped');
    return pool === newPool
      ? noted(edit, [pool], 'ImageBuild', `${describeEdit(edit)} has a new image built, and the nodes reboot into it.`)
      : noted(edit, [pool], 'ImageDropped', `${describeEdit(edit)} reboots the nodes into the release's own image.`);
  });
}

function withDefaults(config: Manifest | undefined): unknown {
  const { containerFile, ...spec } = specOf(config);
  const files = Array.isArray(containerFile) ? containerFile : [];
  return { ...spec, containerFile: files.map((file) => ({ containerfileArch: 'NoArch', ...file })) };
}
