import { generatorOf, isAtLeast, type MachineConfig } from '../../openshift/machine-configs.ts';

/** Where the operator's releases differ in how they render. */
export interface ReleaseRules {
  /** The Ignition version of the rendered config. It is also the latest version that a source may have. */
  ignitionVersion: string;
  /** Whether a later Ignition version is known to be refused. */
  refusesLaterIgnition: boolean;
  operatorVersion: string;
  kernelTypes: string[];
  /** Undefined where the operator does not check them. */
  extensions: string[] | undefined;
  /**
   * Whether the operator refuses to render a change that an installed node cannot apply. If it does not, the first node
   * that gets the change becomes Degraded.
   */
  refusesUnreconcilable: boolean;
  inheritsCompression: boolean;
  generatedConfigsSetImages: boolean;
  checksSize: boolean;
}

/**
 * The rules of the operator that rendered `target`. If the target names no release, the newest rules are assumed, and
 * `calibrate` shows whether they fit.
 */
export function rulesOf(target: MachineConfig): ReleaseRules {
  const since = (minor: number): boolean => isAtLeast(target, minor) !== false;
  const { ignition, storage } = target.spec.config;
  const extensions = [
    ...['usbguard', 'kerberos', 'kernel-devel', 'sandboxed-containers', 'ipsec'],
    ...(since(18) ? ['sysstat'] : []),
    ...(since(19) ? ['two-node-ha'] : []),
    ...(isAtLeast(target, 22) ? [] : ['wasm']),
  ];
  return {
    // A dump may have stripped the version. `calibrate` then reports a mismatch, so this default is never trusted.
    ignitionVersion: ignition.version || '3.5.0',
    refusesLaterIgnition: isAtLeast(target, 14) === true,
    operatorVersion: generatorOf(target),
    kernelTypes: ['default', 'realtime', ...(since(15) ? ['64k-pages'] : [])],
    extensions: since(16) ? extensions : undefined,
    refusesUnreconcilable: since(16),
    // Only the older rule leaves an empty compression in its result.
    inheritsCompression: !(
      isAtLeast(target, 20) ?? storage.files.every(({ contents }) => contents?.compression !== '')
    ),
    generatedConfigsSetImages: !since(21),
    checksSize: since(22),
  };
}
