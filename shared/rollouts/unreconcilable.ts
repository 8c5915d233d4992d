import { isDeepStrictEqual } from 'node:util';
import type { Ignition, IgnitionEntry } from '../openshift/ignition.ts';
import { changedKeys } from './image-fields.ts';
import { invalidFiles } from './invalid-files.ts';

const FORCE_FILE = '/run/machine-config-daemon-force';

/** The parts of an Ignition config that the daemon refuses to apply, or fails on. */
export function whyUnreconcilable(before: Ignition, after: Ignition): string[] {
  const sections = changedKeys(before.fixedAtInstall, after.fixedAtInstall).filter(
    // Taking the last link away is allowed.
    (name) => name !== 'storage.links' || after.fixedAtInstall[name] !== undefined,
  );
  const users = isDeepStrictEqual(before.users, after.users) ? [] : after.users.flatMap(whyUserIsRefused);
  const allowed = after.files.filter((file) => whyFileIsRefused(file).length === 0);
  const invalid = invalidFiles(allowed, after.units).map(({ path, flaw }) => `${path} (${flaw})`);
  return [...sections, ...users, ...after.files.flatMap(whyFileIsRefused), ...invalid];
}

/** If anything about the users changes, the daemon checks every user in the new config. */
function whyUserIsRefused({ name, sshAuthorizedKeys, passwordHash, ...others }: IgnitionEntry): string[] {
  if (name !== 'core') return [`user ${name}`];
  const fields = Object.keys(others);
  if (fields.length > 0) return [`user core (${fields.join(', ')})`];
  return sshAuthorizedKeys === undefined && passwordHash === undefined ? ['user core (no key and no password)'] : [];
}

/** The daemon refuses these files even if they have not changed. */
function whyFileIsRefused({ path, append }: IgnitionEntry): string[] {
  if (append !== undefined) return [`${path} (append)`];
  return path === FORCE_FILE ? [FORCE_FILE] : [];
}
