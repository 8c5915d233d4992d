import * as z from 'zod';
import { distinct } from '../../data.ts';
import { MCO } from '../../openshift/core.ts';
import { OsConfigs } from '../../openshift/layering.ts';
import { nameOf, section, text } from '../../openshift/meta.ts';
import { openShiftReleaseOf } from '../../openshift/release-table.ts';
import { quoted } from '../../text.ts';
import {
  type Consequence,
  describeEdit,
  estimated,
  noted,
  unknownBecause,
  unknownFields,
  warned,
} from '../consequences.ts';
import { type Draft, everyPool, targetOf } from '../draft.ts';
import type { Edit } from '../edits.ts';
import { changedSpecFields, isSameValue, type Manifest, parseAs, specOf } from '../manifest.ts';

const UNDERSTOOD = ['channel', 'upstream', 'clusterID', 'desiredUpdate'];
const update = z.object({
  spec: section({ desiredUpdate: section({ version: text, image: text, architecture: text }) }),
});
const updateOf = (object: Manifest | undefined): z.output<typeof update>['spec']['desiredUpdate'] =>
  (object ? parseAs(update, object) : update.parse({})).spec.desiredUpdate;

/** A new release reboots every pool. A new channel only changes which releases are offered. */
export function judgeClusterVersion(edit: Edit, draft: Draft): Consequence[] {
  const { before, after } = edit;
  if (!after) return [unknownBecause(edit, everyPool(draft), 'a cluster cannot be without it')];
  // The cluster adds fields of its own, which a manifest leaves as they are.
  const others = changedSpecFields(before, after).filter(
    (field) => !UNDERSTOOD.includes(field) && field in specOf(after),
  );
  const [was, is] = [updateOf(before), updateOf(after)];
  if (is.architecture && is.architecture !== was.architecture) others.push('desiredUpdate.architecture');
  const unknown = unknownFields(edit, everyPool(draft), others);

  // An image decides, if there is one.
  const field = is.image ? 'image' : 'version';
  const isNew = !['', was[field], draft.present.release?.[field]].includes(is[field]);
  if (!isNew && !['', was.version, draft.present.release?.version].includes(is.version))
    return [unknownBecause(edit, everyPool(draft), 'desiredUpdate has a new version beside the old image')];
  const behind = [...draft.pools.values()].filter((pool) => {
    const target = targetOf(pool, draft);
    return isNew && (field === 'image' || !target || openShiftReleaseOf(target) !== is.version);
  });
  if (behind.length === 0)
    return unknown.length > 0
      ? unknown
      : [noted(edit, [], 'NoEffect', `${describeEdit(edit)} asks for no new release, so it reaches no node.`)];
  return [
    estimated(
      edit,
      behind.map(nameOf),
      { cost: 'reboot', cause: 'osImageURL' },
      describeUpgrade(edit, is.version || is.image),
    ),
    ...unknown,
  ];
}

/** A new or changed MachineOSConfig starts an image build. Without one, a pool returns to the release's own image. */
export function judgeOsConfig(edit: Edit, draft: Draft): Consequence[] {
  const { before, after } = edit;
  const poolOf = (config: Manifest | undefined): string | undefined => config && parseAs(OsConfigs.schema, config).pool;
  const oldPool = poolOf(before);
  const newPool = poolOf(after);
  if (!edit.isBeforeKnown) {
    const pools = newPool ? [newPool] : everyPool(draft);
    return [estimated(edit, pools, { cost: after ? 'reboot' : 'unknown', cause: 'image' }, describeUnseen(edit))];
  }
  const asksForRebuild = !!after && `${MCO}/rebuild` in after.metadata.annotations;
  if (isSameValue(withDefaults(before), withDefaults(after)) && !asksForRebuild) return [];

  return distinct([oldPool, newPool].filter((pool) => pool !== undefined)).map((pool) => {
    const subject = describeEdit(edit);
    if (!draft.pools.has(pool))
      return warned(edit, [], 'NoPoolSelects', `${subject} reaches no node, because there is no pool ${pool}.`);
    draft.images.set(pool, pool === newPool ? 'built' : 'dropped');
    const built = `${subject} starts the build of a new OS image. The nodes then reboot into that image.`;
    return pool === newPool
      ? noted(edit, [pool], 'ImageBuild', built)
      : noted(edit, [pool], 'ImageDropped', describeDroppedImage(subject, pool));
  });
}

function withDefaults(config: Manifest | undefined): unknown {
  const { containerFile, ...spec } = specOf(config);
  const files = Array.isArray(containerFile) ? containerFile : [];
  return { ...spec, containerFile: files.map((file) => ({ containerfileArch: 'NoArch', ...file })) };
}

function describeUpgrade(edit: Edit, release: string): string {
  return (
    `${describeEdit(edit)} moves the cluster to ${quoted(release, 200)}. A new release has a new OS image, ` +
    'so every node drains and reboots.'
  );
}

function describeUnseen(edit: Edit): string {
  return (
    `Poolwarden cannot see whether MachineOSConfig ${edit.name} exists in the cluster. If the proposal creates, ` +
    'changes or deletes it, the nodes reboot into another OS image. If you use a dump, ' +
    'add the output of: oc get machineosconfigs -o yaml'
  );
}

function describeDroppedImage(subject: string, pool: string): string {
  return (
    `${subject} ends the use of a layered OS image in pool ${pool}. ` +
    'The nodes reboot into the standard image of the OpenShift release.'
  );
}
