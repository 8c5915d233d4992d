import * as z from 'zod';
import { nameOf, section, text } from '../../openshift/meta.ts';
import { openShiftReleaseOf } from '../../openshift/release-table.ts';
import { quoted } from '../../text.ts';
import { type Consequence, describeEdit, estimated, noted, unknownBecause, unknownFields } from '../consequences.ts';
import { type Draft, everyPool, targetOf } from '../draft.ts';
import type { Edit } from '../edits.ts';
import { changedSpecFields, type Manifest, parseAs, specOf } from '../manifest.ts';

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
  const message = `${describeEdit(edit)} moves the cluster to ${quoted(is.version || is.image, 200)}. A new release has a new OS image, so every node drains and reboots.`;
  return [estimated(edit, behind.map(nameOf), { cost: 'reboot', cause: 'osImageURL' }, message), ...unknown];
}
