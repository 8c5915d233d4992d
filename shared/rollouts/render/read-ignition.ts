import * as z from 'zod';
import { compact, isTree } from '../../json-tree.ts';
import { clip } from '../../text.ts';
import { fromVersion2, version2Faults } from './ignition-2.ts';
import { ignitionFaults } from './ignition-faults.ts';
import { inUsualSpelling, withoutLaterKeys } from './ignition-keys.ts';
import { type FileEntry, filesOf, type IgnitionConfig, ignitionConfig } from './ignition-schema.ts';
import type { Fault } from './problem.ts';
import type { ReleaseRules } from './release-rules.ts';
import { hasIgnition, type SourceConfig } from './source-config.ts';

interface ReadIgnition {
  version: string;
  /** In its normal form. Undefined if the source has none, or one that cannot be read. */
  config?: IgnitionConfig;
  faults: Fault[];
  /** The entries whose mode loses its top three bits, as they were written. */
  cutModes?: Pick<FileEntry, 'path' | 'mode'>[];
}

const VERSION_FIELD = 'spec.config.ignition.version';
const LATEST_KNOWN_MINOR = 5;
const versioned = z.object({ ignition: z.object({ version: z.string().min(1) }) });

// A worker config is a source of most pools, and each pool is rendered before and after a proposal.
const alreadyRead = new WeakMap<SourceConfig, ReadIgnition>();

export function readIgnition(source: SourceConfig): ReadIgnition {
  const result = alreadyRead.get(source) ?? read(source);
  alreadyRead.set(source, result);
  return result;
}

function read(source: SourceConfig): ReadIgnition {
  const { config: raw, repeated } = inUsualSpelling(source.spec.config);
  const version = versioned.safeParse(raw).data?.ignition.version ?? '';
  const isVersion2 = version === '2.2.0';
  if (!isTree(raw) || !(isVersion2 || minorOf(version) <= LATEST_KNOWN_MINOR)) return { version, faults: [] };
  const uncertain = (problem: string, cure: string): ReadIgnition => ({
    version,
    faults: [{ field: 'spec.config', problem, cure, isUncertain: true }],
  });
  if (repeated) return uncertain(`has the key ${repeated} twice, in different letter cases`, 'Keep only one of them.');

  const ofVersion3 = isVersion2 ? fromVersion2(raw) : raw;
  if (!ofVersion3)
    return uncertain(
      'uses parts of Ignition 2.2 that Poolwarden does not translate',
      'To get an exact answer, rewrite the config in Ignition 3.',
    );
  const minor = isVersion2 ? 0 : minorOf(version);
  const { data, error } = ignitionConfig.safeParse(withoutLaterKeys(ofVersion3, minor));
  if (error) return { version, faults: error.issues.map(typeFault) };
  // The cast is safe: `compact` removes only empty fields, and every such field is optional.
  const config = (compact(data) ?? {}) as IgnitionConfig;
  const cutModes = !isVersion2 && minor <= 3 ? cutModesIn(config) : [];
  const faults = [...ignitionFaults(config, minor), ...(isVersion2 ? version2Faults(config) : [])];
  return { version, config, faults, cutModes };
}

/** Ignition 3.0 to 3.3 take a mode of up to 07777, and clear its top three bits. This changes `config`. */
function cutModesIn(config: IgnitionConfig): Pick<FileEntry, 'path' | 'mode'>[] {
  return [...filesOf(config), ...(config.storage?.directories ?? [])].flatMap((entry) => {
    const { path, mode } = entry;
    if (!mode || mode <= 0o777 || mode > 0o7777) return [];
    entry.mode = mode & 0o777;
    return { path, mode };
  });
}

function typeFault({ path, message }: z.core.$ZodIssue): Fault {
  const steps = path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${String(step)}`));
  return {
    field: `spec.config${steps.join('')}`,
    problem: `is missing or has the wrong type (${message.replace('Invalid input: ', '')})`,
    cure: path.at(-1) === 'mode' ? 'Write a number without quotes, such as 420 for 0644.' : 'Correct the field.',
  };
}

export function versionFaults(source: SourceConfig, rules: ReleaseRules): Fault[] {
  if (!hasIgnition(source)) return [];
  const { version } = readIgnition(source);
  const cure = `Set it to ${rules.ignitionVersion}.`;
  const fault = (problem: string, isUncertain = false): Fault[] => [
    { field: VERSION_FIELD, problem, cure, isUncertain },
  ];
  if (!version) return fault('is missing');
  const minor = minorOf(version);
  const is = `is ${clip(version, 30)}`;
  if (version === '2.2.0' || minor <= Math.min(minorOf(rules.ignitionVersion), LATEST_KNOWN_MINOR)) return [];
  if (/^2\.[01]\.0$/.test(version) || minor <= minorOf(rules.ignitionVersion))
    return fault(`${is}, which Poolwarden cannot render`, true);
  if (Number.isNaN(minor) || rules.refusesLaterIgnition)
    return fault(`${is}, which this OpenShift release does not support`);
  return fault(`${is}, which this OpenShift release may not support`, true);
}

/** NaN for anything but a version of Ignition 3. */
function minorOf(version: string): number {
  return Number(/^3\.(\d+)\.0$/.exec(version)?.[1]);
}
