import { areFilesStripped, type MachineConfig } from '../openshift/machine-configs.ts';
import { differences } from '../rollouts/differences.ts';
import { filesOf, unitsOf } from '../rollouts/render/ignition-schema.ts';
import { type Operator, proposedConfig, type Rendering } from '../rollouts/render/render.ts';

/**
 * Used for a pool whose target Poolwarden could not reproduce (see `calibrate`). It returns the target with only those
 * changes that are certain, whatever the missing or misread sources contain. Sources only add to each other, so a file,
 * unit or argument that the target lacks is certainly new. It returns undefined if no change is certain.
 */
export function certainPartOf(
  { spec: after }: Rendering,
  { spec: before }: Rendering,
  operator: Operator,
): MachineConfig | undefined {
  const { target } = operator;
  const { config } = target.spec;
  if (!config.ignition.version) return undefined;
  const newIn = <T>(now: T[], earlier: T[], inTarget: T[]): T[] =>
    now.filter((item) => !earlier.includes(item) && !inTarget.includes(item));
  const list = (field: 'kernelArguments' | 'extensions'): string[] => [
    ...target.spec[field].filter((item) => after[field].includes(item) || !before[field].includes(item)),
    ...newIn(after[field], before[field], target.spec[field]),
  ];
  const pathsOf = (files: { path: string }[]): string[] => files.map(({ path }) => path);
  const namesOf = (units: { name: string }[]): string[] => units.map(({ name }) => name);
  const paths = newIn(pathsOf(filesOf(after.config)), pathsOf(filesOf(before.config)), pathsOf(config.storage.files));
  const names = newIn(namesOf(unitsOf(after.config)), namesOf(unitsOf(before.config)), namesOf(config.systemd.units));
  const isWhole = !areFilesStripped(target);
  const files = filesOf(after.config).filter(({ path, contents }) => isWhole && contents && paths.includes(path));
  const units = unitsOf(after.config).filter(({ name }) => isWhole && names.includes(name));
  const isKernelNew = after.kernelType !== before.kernelType && ['', 'default'].includes(target.spec.kernelType);

  const result = proposedConfig(
    {
      ...target.spec,
      kernelArguments: list('kernelArguments'),
      extensions: list('extensions'),
      kernelType: isKernelNew ? after.kernelType : target.spec.kernelType,
      config: {
        ...config,
        storage: { ...config.storage, files: [...config.storage.files, ...files] },
        systemd: { units: [...config.systemd.units, ...units] },
      },
    },
    operator,
  );
  const found = differences(target, result);
  return found.fields.length + found.files.length + found.units.length > 0 ? result : undefined;
}
