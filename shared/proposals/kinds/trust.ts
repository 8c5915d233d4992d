import { X509Certificate } from 'node:crypto';
import { isTree, parseJson } from '../../data.ts';
import { nameOf } from '../../openshift/meta.ts';
import { type Consequence, changesFiles, describeEdit, refused, unknownBecause } from '../consequences.ts';
import { type Draft, everyPool } from '../draft.ts';
import type { Edit } from '../edits.ts';
import { CA_BUNDLE, certificatesIn, isInOpenShiftConfig, isNamedByProxy, USER_BUNDLE } from '../known-kinds.ts';
import { type Manifest, specOf } from '../manifest.ts';
import { PULL_SECRET_FILE, TRUST_FILE, valueAt } from './fields.ts';

// The operator writes the pull secret and the trusted certificates to one file each. While it cannot read either, it
// delivers nothing at all, so a repair also releases whatever has been waiting.

const MAY_REPAIR = 'the operator may have refused it so far, and then a repair releases every change that has waited';
const PULL_SECRET_TYPE = 'kubernetes.io/dockerconfigjson';

/** Undefined for a deletion, and for a manifest that leaves the credentials to another tool. */
export function judgePullSecret(edit: Edit, draft: Draft): Consequence[] | undefined {
  const { before, after } = edit;
  const [was, is] = [before, after].map(credentialsIn);
  if (!after || is === undefined) return undefined;
  const faultOf = (secret: Manifest, text = ''): string | undefined => {
    if ((secret.content.type ?? PULL_SECRET_TYPE) !== PULL_SECRET_TYPE) return `its type is not ${PULL_SECRET_TYPE}`;
    return isTree(parseJson(text)) ? undefined : 'its .dockerconfigjson is not valid JSON';
  };
  if (before && faultOf(before, was)) return [unknownBecause(edit, everyPool(draft), MAY_REPAIR)];
  const fault = faultOf(after, is);
  if (fault) return [onFault(edit, draft, fault, !!before && !!after.metadata.namespace)];
  if (before?.content.type && !after.content.type) return undefined;
  const withoutSpaces = (json = ''): string => json.replace(/("(?:[^"\\]|\\.)*")|\s+/g, '$1');
  if (withoutSpaces(was) === withoutSpaces(is)) return [];
  return changesFiles(edit, everyPool(draft), [PULL_SECRET_FILE], 'replaces all credentials of the pull secret');
}

function credentialsIn(secret: Manifest | undefined): string | undefined {
  const [plain, encoded] = ['stringData', 'data'].map((key) => valueAt(secret?.content, [key, '.dockerconfigjson']));
  if (typeof plain === 'string') return plain;
  return typeof encoded === 'string' ? Buffer.from(encoded, 'base64').toString() : undefined;
}

/** For `user-ca-bundle`, which reaches the nodes even if nothing names it, and for what the Proxy may name. */
export function judgeCertificates(edit: Edit, draft: Draft): Consequence[] | undefined {
  const { before, after, name } = edit;
  if (before && after && certificatesIn(before) === certificatesIn(after)) return [];
  const configMap = after ?? before ?? draft.proposal.deletions.find((each) => nameOf(each) === name);
  if (!configMap) return undefined;
  const isNamed = name === USER_BUNDLE || isNamedByProxy(configMap, [...draft.believed, ...draft.remaining]);
  if (isNamed === false) return [];
  const wasNamed = isNamedByProxy(configMap, draft.believed) ?? true;
  // The Proxy's own edit stands for the bundle that it no longer names.
  if (!after) return name !== USER_BUNDLE && isNamedByProxy(configMap, draft.remaining) === false ? [] : undefined;
  if (!hasCertificate(after))
    return [onFault(edit, draft, NO_CERTIFICATE, !!isNamed && !!before && hasCertificate(before))];
  if (before ? !hasCertificate(before) : wasNamed) return [unknownBecause(edit, everyPool(draft), MAY_REPAIR)];
  const what = isNamed ? 'changes the trusted certificates' : 'changes the trusted certificates, if the Proxy names it';
  return changesFiles(edit, everyPool(draft), [TRUST_FILE], what);
}

/** What stands in the way, when the Proxy gets `name` as its `trustedCA`. An empty name clears that field. */
export function whyNotTrusted(edit: Edit, name: string, draft: Draft): Consequence | undefined {
  const find = (objects: Manifest[], wanted: unknown): Manifest | undefined =>
    objects.find((each) => each.kind === 'ConfigMap' && isInOpenShiftConfig(each) && nameOf(each) === wanted);
  const earlier = find(draft.believed, valueAt(specOf(edit.before), ['trustedCA', 'name']));
  if (earlier && !hasCertificate(earlier)) return unknownBecause(edit, everyPool(draft), MAY_REPAIR);
  if (!name) return undefined;
  const bundle = find(draft.remaining, name);
  if (!bundle) return unknownBecause(edit, everyPool(draft), UNSEEN_BUNDLE);
  const fault = `it names a ConfigMap whose ${CA_BUNDLE} has no certificate`;
  return hasCertificate(bundle) ? undefined : onFault(edit, draft, fault, true);
}

function hasCertificate(configMap: Manifest): boolean {
  const blocks = certificatesIn(configMap)?.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? [];
  return blocks.some((block) => {
    try {
      return !!new X509Certificate(Buffer.from(block.replace(/-----.*?-----/g, ''), 'base64'));
    } catch {
      return false;
    }
  });
}

/** Where nothing shows that the text is final, it may be a placeholder that another tool fills in. */
function onFault(edit: Edit, draft: Draft, fault: string, isCertain: boolean): Consequence {
  if (!isCertain) return unknownBecause(edit, everyPool(draft), fault);
  const message = `The Machine Config Operator would refuse ${describeEdit(edit)}, because ${fault}. Correct that.`;
  return refused(edit, [], 'GenerationFails', message);
}

const NO_CERTIFICATE = `its ${CA_BUNDLE} has no certificate`;
const UNSEEN_BUNDLE =
  'the operator stops if the ConfigMap that it names as trustedCA is missing, and Poolwarden has not seen that one. ' +
  'Add it to the manifests or to the dump';
