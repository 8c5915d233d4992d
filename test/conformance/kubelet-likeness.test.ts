import { expect, test } from 'vitest';
import { Pools } from '../../shared/openshift/pools.ts';
import {
  kubeletOwnerOf,
  payloadOf,
  settingsIn,
  withPayload,
} from '../../shared/rollouts/proposal/kinds/kubelet-file.ts';
import { whyKubeletConfigIsRefused } from '../../shared/rollouts/proposal/kinds/kubelet-refusals.ts';
import { manifestBody } from '../../shared/rollouts/proposal/manifest.ts';
import { sourceConfig } from '../../shared/rollouts/render/source-config.ts';
import { readShared } from '../support/conformance.ts';

const worker = Pools.schema.parse({ metadata: { name: 'worker' } });

test.each(['medium-two-kubeletconfigs', 'low-three-pools', 'user-wins-and-merge'])(
  'in %s, what-if expects the kubelet settings that the operator generated, and its refusals',
  (name) => {
    const configs = readShared('cases/kubelet', name, 'expected.yaml').map((config) => sourceConfig.parse(config));
    const kubeletConfigs = readShared('cases/kubelet', name, 'expected-kubeletconfigs.yaml');
    expect(kubeletConfigs).not.toEqual([]);
    for (const manifest of kubeletConfigs.map((config) => manifestBody.parse(config))) {
      const generated = configs.filter((config) => kubeletOwnerOf(config) === manifest.metadata.name);
      expect(whyKubeletConfigIsRefused(manifest, worker, undefined).length > 0).toBe(generated.length === 0);
      for (const config of generated) {
        const baseName = config.metadata.name.replace(/^99(.*kubelet).*/, '98$1');
        const base = settingsIn(configs.find(({ metadata }) => metadata.name === baseName));
        // Poolwarden has no list of the kubelet's settings, so it keeps an unknown setting that the operator drops.
        const { noSuchField, ...expected } = withPayload(base, payloadOf(manifest));
        expect(expected).toEqual(settingsIn(config));
      }
    }
  },
);
