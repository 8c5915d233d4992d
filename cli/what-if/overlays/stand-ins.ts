import { resolve } from 'node:path';
import * as z from 'zod';
import { digest, isTree, type Tree } from '../../../shared/data.ts';
import { metadata, nameOf } from '../../../shared/openshift/meta.ts';
import { mayConcernNodes } from '../../../shared/proposals/embedded.ts';
import { knownKindOf } from '../../../shared/proposals/known-kinds.ts';
import type { Manifest } from '../../../shared/proposals/manifest.ts';
import { wordsOf } from '../../../shared/proposals/snapshot/tokens.ts';
import { asPatch, withTargets } from './build.ts';
import { documentsIn, type Inputs, textOf } from './inputs.ts';
import type { Overlay, Part, Rewrite } from './read.ts';

/**
 * A document that stands for each part that was left out. It has the digests of all that can change its output,
 * so its cost is unknown unless the base has the very same. `built` has the objects of the rest.
 */
export function standInsFor(
  parts: Part[],
  { finder }: Overlay,
  built: Manifest[],
  origin: string,
  prefix: string,
): Manifest[] {
  return parts.map((part) => {
    const rewrites = part.passes.flat();
    const reaching = rewrites.filter((rewrite) => mayReachNodes(rewrite, built));
    const textIn = (inputs: Inputs): string =>
      Object.keys(inputs)
        .map((name) => textOf(resolve(finder.top, name)))
        .join('\n');
    const copiesValues = ({ key, settings, inputs }: Rewrite): boolean =>
      /^(replacements|vars|configurations|crds)$/i.test(key) ||
      (/^transformers$/i.test(key) && /replacement/i.test(`${settings}${textIn(inputs)}`));
    const takesAnything = part.kind === 'Transformer' || reaching.some(copiesValues);
    // An ACM policy can look up a value in another object, or wait for another policy.
    const text = textIn(part.inputs);
    const looksUp =
      text.includes('open-cluster-management.io') && /from(ConfigMap|Secret)|lookup |ependencies/.test(text);
    const sources = built.filter(({ kind }) => looksUp && /^(ConfigMap|Secret|.*Policy)$/.test(kind));
    const inputs = {
      ...(takesAnything ? finder.all : part.inputs),
      'its settings': digest(part.settings),
      'a patch or another setting that may reach its output': digest(
        reaching.map(({ key, settings, folder, inputs }) => [key, settings, finder.nameOf(folder), inputs]),
      ),
      'an object that its policies may look up or wait for': digest(
        sources.map((each) => [nameOf(each), each.content]),
      ),
    };
    const name = `${prefix}${part.name}${parts.filter((each) => each.name === part.name).indexOf(part) || ''}`;
    return { apiVersion: 'builtin', kind: part.kind, metadata: metadata.parse({ name }), content: { inputs }, origin };
  });
}

/** No object of these kinds reaches a node, or holds one that does. */
const OF_APPLICATIONS = wordsOf(
  'Deployment StatefulSet DaemonSet Job CronJob Service ServiceAccount ServiceMonitor Route Ingress Namespace',
  'ResourceQuota LimitRange NetworkPolicy PersistentVolumeClaim HorizontalPodAutoscaler',
  'Role RoleBinding ClusterRole ClusterRoleBinding',
);

const texts = (...keys: string[]): Record<string, z.ZodOptional<z.ZodString>> =>
  Object.fromEntries(keys.map((key) => [key, z.string().optional()]));
// These are strict, because kustomize would take `Kind` for `kind`.
const target = z.strictObject(
  texts('group', 'version', 'kind', 'name', 'namespace', 'labelSelector', 'annotationSelector'),
);
const aimedPatch = z.strictObject({ ...texts('path', 'patch'), target });
const replacement = z.strictObject({
  source: z.unknown(),
  targets: z.array(
    z.strictObject({
      select: target,
      fieldPaths: z.unknown(),
      reject: z.unknown().optional(),
      options: z.unknown().optional(),
    }),
  ),
});

/** False only if the rewrite is sure to leave alone every object for the nodes that a part may make. */
function mayReachNodes({ key, settings, folder }: Rewrite, built: Manifest[]): boolean {
  if (key === 'images' || key === 'replicas') return false;
  // A target that picks one object of the rest is judged with it. A selector could tell that from a twin in a part.
  const pickedBy = ({ kind, name, namespace, labelSelector, annotationSelector }: Tree): Manifest | undefined =>
    labelSelector || annotationSelector
      ? undefined
      : built.find(
          (each) =>
            each.kind === kind && nameOf(each) === name && (!namespace || namespace === each.metadata.namespace),
        );
  const isJudged = (picked: Manifest | undefined): boolean =>
    !!picked && !!knownKindOf(picked) && !knownKindOf(picked)?.namespaced;
  const isApplication = (aim: Tree): boolean => {
    const picked = pickedBy(aim);
    return OF_APPLICATIONS.has(String(aim.kind)) || (!!picked && !knownKindOf(picked));
  };
  if (key === 'replacements') {
    const selected = replacement.safeParse(settings).data?.targets.map(({ select }) => select);
    const setsType = /"(kind|apiVersion)"[\],]/.test(JSON.stringify(settings));
    return setsType || !selected?.every((each) => isJudged(pickedBy(each)) || isApplication(each));
  }
  if (!key.startsWith('patches')) return true;
  return !withTargets(asPatch(settings), folder).every((each) => {
    const patch: Tree | undefined = aimedPatch.safeParse(each).data;
    if (!isTree(patch?.target)) return false;
    const text = patch.path ? textOf(resolve(folder, String(patch.path))) : String(patch.patch);
    // A patch can turn an application into anything.
    const keepsType =
      !!text && !/\/(kind|apiVersion)\b/.test(JSON.stringify(documentsIn(text))) && !mayConcernNodes(text);
    return isJudged(pickedBy(patch.target)) || (keepsType && isApplication(patch.target));
  });
}
