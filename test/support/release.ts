import { MCO } from '../../sandbox/objects/machine-config.ts';

/** As much of a rendered config as tells its release, such as 4.18. */
export const release = (minor) => ({ metadata: { annotations: { [`${MCO}/release-image-version`]: `${minor}.0` } } });
