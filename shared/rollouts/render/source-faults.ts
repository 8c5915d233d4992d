import { generatorOf } from '../../openshift/machine-configs.ts';
import { clip } from '../../text.ts';
import type { Fault, RenderProblem } from './problem.ts';
import { readIgnition, versionFaults } from './read-ignition.ts';
import type { ReleaseRules } from './release-rules.ts';
import { hasIgnition, type SourceConfig } from './source-config.ts';

/** What the operator refuses in one MachineConfig, before it merges any. */
export function problemsOfSource(config: SourceConfig, rules: ReleaseRules): RenderProblem[] {
  return [
    ...versionFaults(config, rules),
    ...readIgnition(config).faults,
    ...kernelTypeFaults(config, rules),
    ...extensionFaults(config, rules),
    ...generatorFaults(config, rules),
  ].map((fault) => ({ ...fault, config }));
}

function kernelTypeFaults({ spec: { kernelType } }: SourceConfig, { kernelTypes }: ReleaseRules): Fault[] {
  if (!kernelType || kernelTypes.includes(kernelType)) return [];
  const problem = `is ${clip(kernelType, 60)}, which this OpenShift release does not know`;
  return [{ field: 'spec.kernelType', problem, cure: `Use one of ${kernelTypes.join(', ')}.` }];
}

export function unknownExtensions({ spec }: SourceConfig, { extensions }: ReleaseRules): string[] {
  return spec.extensions.filter((name) => !extensions.includes(name));
}

function extensionFaults(config: SourceConfig, rules: ReleaseRules): Fault[] {
  const isChecked = rules.checksWhatItRenders && (hasIgnition(config) || !rules.checksExtensionsOnlyWithIgnition);
  return (isChecked ? unknownExtensions(config, rules) : []).map((name) => ({
    field: 'spec.extensions',
    problem: `has ${clip(name, 60)}, which this OpenShift release does not know`,
    cure: `Use only ${rules.extensions.join(', ')}.`,
  }));
}

function generatorFaults(config: SourceConfig, { operatorVersion }: ReleaseRules): Fault[] {
  const version = generatorOf(config);
  if (!version || version === operatorVersion) return [];
  return [
    {
      field: 'the annotation generated-by-controller-version',
      problem: "does not match the version of the Machine Config Operator that last rendered the pool's config",
      cure: 'If you wrote this MachineConfig, remove the annotation. During an upgrade, wait until the pool has its new rendered config.',
      isUncertain: !operatorVersion,
    },
  ];
}
