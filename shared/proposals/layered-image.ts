import { MCO, type Node } from '../openshift/core.ts';
import { type OsConfig, OsConfigs, osConfigFor } from '../openshift/layering.ts';
import { nameOf } from '../openshift/meta.ts';
import type { Pool } from '../openshift/pools.ts';
import { PROPOSED } from '../rollouts/forecast.ts';
import { type ImageState, imageState } from '../rollouts/pending.ts';
import type { Draft } from './draft.ts';

export function osConfigOf(pool: Pool, { present }: Draft): OsConfig | undefined {
  return osConfigFor(nameOf(pool), present.osConfigs ?? []);
}

/**
 * The state of the pool's layered image just after the proposal is applied. Undefined if the pool would not be layered.
 */
export function imageAfter(pool: Pool, needsBuild: boolean, draft: Draft): ImageState | undefined {
  const edit = draft.images.get(nameOf(pool));
  // An edited MachineOSConfig always starts a build, so it is modelled as one that has no image yet.
  const osConfig = edit === 'built' ? OsConfigs.schema.parse({ metadata: pool.metadata }) : osConfigOf(pool, draft);
  const image = osConfig && edit !== 'dropped' ? imageState(osConfig, [], PROPOSED) : undefined;
  return image && !needsBuild ? { ...image, waitingFor: undefined } : image;
}

/** The node as it is once it runs this image. */
export function withImage(node: Node, image: string): Node {
  const annotations = { ...node.metadata.annotations, [`${MCO}/currentImage`]: image, [`${MCO}/desiredImage`]: image };
  return { ...node, metadata: { ...node.metadata, annotations } };
}
