import { type Consequence, describeEdit, estimated, unknownBecause } from '../consequences.ts';
import { type Draft, everyPool } from '../draft.ts';
import type { Edit } from '../edits.ts';
import { certificatesIn, ONLY_NAMED } from '../known-kinds.ts';
import { isNamedByProxy } from '../trusted-ca.ts';

const IS_TRUSTED = 'the Proxy names it as trustedCA, so its certificates are written to every node';
const MAY_BE_TRUSTED =
  'its certificates are written to every node if the Proxy names it. Add the Proxy to the manifests or to the dump';

/** For a kind that can change what the nodes run, in ways that only its own operator knows. */
export function judgeUnknown(edit: Edit, draft: Draft): Consequence[] {
  if (edit.kind === 'ConfigMap' && !ONLY_NAMED.ConfigMap?.includes(edit.name)) return judgeCertificates(edit, draft);
  const hint =
    edit.before || !edit.after
      ? ''
      : ' If the object has not changed, give its earlier manifest with --base, so that Poolwarden can see that.';
  const message = `${describeEdit(edit)} can change what the nodes run, and Poolwarden cannot tell the cost.${hint}`;
  return [estimated(edit, everyPool(draft), { cost: 'unknown' }, message)];
}

/** Of the other ConfigMaps, only the one that the Proxy names reaches the nodes, and only with its certificates. */
function judgeCertificates(edit: Edit, draft: Draft): Consequence[] {
  const { before, after } = edit;
  if (before && after && certificatesIn(before) === certificatesIn(after)) return [];
  const configMap = after ?? before ?? draft.proposal.deletions.find((each) => each.metadata.name === edit.name);
  const isNamed = configMap && isNamedByProxy(configMap, [...draft.believed, ...draft.remaining]);
  if (isNamed === false) return [];
  const why = isNamed ? IS_TRUSTED : MAY_BE_TRUSTED;
  return [unknownBecause(edit, everyPool(draft), why)];
}
