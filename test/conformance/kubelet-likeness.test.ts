import { expect, test } from 'vitest';
import { generateKubelet, kubeletSpec } from '../../shared/proposals/generators/kubelet.ts';
import { isReproduced, kubeletOwnerOf, settingsIn } from '../../shared/proposals/kinds/generated-config.ts';
import { manifestBody } from '../../shared/proposals/manifest.ts';
import { sourceConfig } from '../../shared/rollouts/render/source-config.ts';
import { readShared } from '../support/conformance.ts';

test.each(['medium-two-kubeletconfigs', 'low-three-pools', 'user-wins-and-merge'])(
  'in %s, what-if expects the kubelet settings that the operator generated, and its refusals',
  (name) => {
    const configs = readShared('cases/kubelet', name, 'expected.yaml').map((config) => sourceConfig.parse(config));
    const kubeletConfigs = readShared('cases/kubelet', name, 'expected-kubeletconfigs.yaml');
    expect(kubeletConfigs).not.toEqual([]);
    for (const manifest of kubeletConfigs.map((config) => manifestBody.parse(config))) {
      const generated = configs.filter((config) => kubeletOwnerOf(config) === manifest.metadata.name);
      const generate = (base) =>
        generateKubelet(kubeletSpec.parse(manifest.content.spec), { base, isControlPlane: false });
      expect(generate({}).refusals.length > 0).toBe(generated.length === 0);
      for (const config of generated) {
        const baseName = config.metadata.name.replace(/^99(.*kubelet).*/, '98$1');
        const base = settingsIn(configs.find(({ metadata }) => metadata.name === baseName));
        expect(isReproduced(config, generate(base))).toBe(true);
      }
    }
  },
);
