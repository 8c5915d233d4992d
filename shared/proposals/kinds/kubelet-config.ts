import * as z from 'zod';
import { nameOf, section } from '../../openshift/meta.ts';
import { isControlPlane } from '../../openshift/pools.ts';
import { isNewerThanKnown } from '../../openshift/release-table.ts';
import type { Consequence } from '../consequences.ts';
import { type Draft, targetOf } from '../draft.ts';
import type { Edit } from '../edits.ts';
import { generateKubelet, kubeletSpec } from '../generators/kubelet.ts';
import { readSettings } from '../generators/kubelet-fields.ts';
import { generateRuntime, runtimeSpec } from '../generators/runtime.ts';
import { changedSpecFields, parseAs } from '../manifest.ts';
import { baseSettings, settingsIn } from './kubelet-file.ts';
import { judgePoolConfig, type PoolGenerator } from './pool-config.ts';

const kubelet: PoolGenerator = {
  stem: 'kubelet',
  generate(object, pool, draft, made) {
    const { spec } = parseAs(z.object({ spec: section(kubeletSpec.shape) }), object);
    const release = targetOf(pool, draft);
    const base = baseSettings(nameOf(pool), draft);
    const hasSameTls = made && !changedSpecFields(made.from, object).includes('tlsSecurityProfile');
    const withSameTls = hasSameTls ? settingsIn(made.config) : undefined;
    const generation = generateKubelet(spec, {
      base: base ?? {},
      release,
      isControlPlane: isControlPlane(pool),
      withSameTls,
    });
    if (!base)
      return {
        ...generation,
        doubt: "Poolwarden could not read the pool's own kubelet.conf, which the settings are laid over",
      };
    const [unknown] = release && isNewerThanKnown(release) ? readSettings(spec.kubeletConfig ?? {}, true).unknown : [];
    return unknown
      ? { ...generation, doubt: `Poolwarden does not know whether this release has the setting ${unknown}` }
      : generation;
  },
};

const runtime: PoolGenerator = {
  stem: 'containerruntime',
  generate: (object) => generateRuntime(parseAs(z.object({ spec: runtimeSpec }), object).spec),
};

export function judgeKubeletConfig(edit: Edit, draft: Draft): Consequence[] {
  return judgePoolConfig(kubelet, edit, draft);
}

export function judgeRuntimeConfig(edit: Edit, draft: Draft): Consequence[] {
  return judgePoolConfig(runtime, edit, draft);
}
