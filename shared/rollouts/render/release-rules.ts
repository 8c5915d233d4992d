import { generatorOf, type MachineConfig } from '../../openshift/machine-configs.ts';
import { inRelease, likelyExtensionsOf } from '../../openshift/release-table.ts';

/** How one release renders. `inRelease` has the differences, and this adds what to assume where it cannot tell. */
export interface ReleaseRules {
  /** The Ignition version of the rendered config. It is also the latest version that a source may have. */
  ignitionVersion: string;
  /** Whether a later Ignition version is known to be refused. */
  refusesLaterIgnition: boolean;
  operatorVersion: string;
  kernelTypes: string[];
  extensions: string[];
  checksExtensionsOnlyWithIgnition: boolean;
  checksWhatItRenders: boolean;
  inheritsCompression: boolean;
  generatedConfigsSetImages: boolean;
  checksSize: boolean;
}

/**
 * The rules of the operator that rendered `target`. If the target names no release, the newest rules are assumed, and
 * `calibrate` shows whether they fit.
 */
export function rulesOf(target: MachineConfig): ReleaseRules {
  const has = (behaviour: Parameters<typeof inRelease>[1]): boolean => inRelease(target, behaviour) !== false;
  const { ignition, storage } = target.spec.config;
  return {
    // A dump may have stripped the version. `calibrate` then reports a mismatch, so this default is never trusted.
    ignitionVersion: ignition.version || '3.5.0',
    refusesLaterIgnition: inRelease(target, 'refusesLaterIgnition') === true,
    operatorVersion: generatorOf(target),
    kernelTypes: ['default', 'realtime', ...(has('has64kPages') ? ['64k-pages'] : [])],
    extensions: likelyExtensionsOf(target),
    checksExtensionsOnlyWithIgnition: has('checksExtensionsOnlyWithIgnition'),
    checksWhatItRenders: has('checksWhatItRenders'),
    // Only the older rule leaves an empty compression in its result.
    inheritsCompression: !(
      inRelease(target, 'resetsCompression') ?? storage.files.every(({ contents }) => contents?.compression !== '')
    ),
    generatedConfigsSetImages: !has('ignoresImagesOfGeneratedConfigs'),
    checksSize: has('checksRenderedSize'),
  };
}
