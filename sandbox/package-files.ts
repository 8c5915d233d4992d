import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import manifest from '../package.json' with { type: 'json' };
import { PoolwardenError } from '../shared/errors.ts';

/** Where `knative/` and `dist/` are, whether this code runs from source or from the bundle. */
export function packageRoot(from: string = import.meta.dirname): string {
  if (existsSync(join(from, 'knative', 'overlays'))) return from;
  if (dirname(from) === from)
    throw new PoolwardenError(
      'Sandbox',
      'Poolwarden did not find its folder knative/. Run this command from a complete copy of the package.',
    );
  return packageRoot(dirname(from));
}

/** The built program, which `node` can run. */
export function launcher(): string {
  return join(packageRoot(), 'dist', 'poolwarden.cjs');
}

/** Node's arguments in the image's entry point. A function or the exporter is started with these. */
export function asInImage(program: string = launcher()): string[] {
  return [...manifest.config.nodeFlags, program];
}
