import * as z from 'zod';
import { section } from '../../openshift/meta.ts';
import type { Pool } from '../../openshift/pools.ts';
import { labelSelector, mcoMatches, type Selector } from '../../openshift/selectors.ts';
import type { Draft } from '../draft.ts';
import { type Manifest, parseAs } from '../manifest.ts';

const selecting = z.object({ spec: section({ machineConfigPoolSelector: labelSelector.nullish() }) });

/** Of a KubeletConfig or a ContainerRuntimeConfig. */
export function poolSelectorOf(config: Manifest): Selector | undefined {
  return parseAs(selecting, config).spec.machineConfigPoolSelector ?? undefined;
}

export function poolsSelectedBy(config: Manifest | undefined, { pools }: Draft): Pool[] {
  const selector = config && poolSelectorOf(config);
  return [...pools.values()].filter(({ metadata }) => mcoMatches(selector, metadata.labels));
}
