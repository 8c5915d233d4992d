import { distinct } from '../../data.ts';
import type { MachineConfig } from '../../openshift/machine-configs.ts';
import { type KubeObject, nameOf } from '../../openshift/meta.ts';
import { PROPOSED } from '../forecast.ts';
import { blame, blameUnseen, suspectsAmong } from './blame.ts';
import { changedParts } from './setters.ts';

/** The object to edit in order to take a change back. `machineConfig` is the one through which it reaches the pool. */
interface Source {
  kind: string;
  name: string;
  machineConfig: string;
}

/** The MachineConfigs behind a pool's two rendered configs, as they are today. */
export interface SourceConfigs {
  /** The names of those that the nodes' config was rendered from. Empty where that is not known. */
  namesBefore: string[];
  namesAfter: string[];
  /** Those of both lists that could be read. */
  found: Map<string, MachineConfig>;
  kubeletConfigs: KubeObject[];
}

export interface Attribution {
  sources: Source[];
  /** Set where the sources are not certain. It says what is known. */
  note?: string;
}

/** Finds the MachineConfigs that caused one difference between two rendered configs. */
export function attribute(cause: string, from: MachineConfig, to: MachineConfig, configs: SourceConfigs): Attribution {
  if (configs.namesAfter.length === 0)
    return {
      sources: [],
      note: 'The source of this change is unknown, because the pool does not list the MachineConfigs that it was rendered from.',
    };
  const suspects = suspectsAmong(cause, configs, from, to);
  const parts = changedParts(cause, from, to);
  const findings = parts.length > 0 ? parts.map((part) => blame(part, suspects)) : [blameUnseen(suspects)];
  const note = distinct(findings.flatMap((finding) => finding.note ?? [])).join(' ');
  const names = distinct(findings.flatMap((finding) => finding.names));
  return { sources: names.map((name) => ownerOf(name, configs)), ...(note && { note }) };
}

const OWNERS = ['KubeletConfig', 'ContainerRuntimeConfig', 'PerformanceProfile'];

function ownerOf(machineConfig: string, { found, kubeletConfigs }: SourceConfigs): Source {
  const ownerAbove = (object: KubeObject | undefined): { kind: string; name: string } | undefined =>
    object?.metadata.ownerReferences.find(({ kind, uid }) => OWNERS.includes(kind) || uid === PROPOSED);
  const owner = ownerAbove(found.get(machineConfig));
  const kubeletConfig = kubeletConfigs.find(
    (config) => owner?.kind === 'KubeletConfig' && nameOf(config) === owner.name,
  );
  const { kind, name } = ownerAbove(kubeletConfig) ?? owner ?? { kind: 'MachineConfig', name: machineConfig };
  return { kind, name, machineConfig };
}
