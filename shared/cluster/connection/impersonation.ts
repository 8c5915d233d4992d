import type { OutgoingHttpHeaders } from 'node:http';
import { PoolwardenError } from '../../errors.ts';

export interface ImpersonationFlags {
  as?: string;
  asGroup?: string[];
  asUid?: string;
}

export interface Impersonation {
  user: string;
  uid: string;
  groups: string[];
  extra: Record<string, string[]>;
}

/** As with `oc`, each flag replaces its own field of the kubeconfig's user, and the other fields stay. */
export function impersonationHeaders(flags: ImpersonationFlags, written?: Impersonation): OutgoingHttpHeaders {
  const user = flags.as ?? written?.user;
  const uid = flags.asUid ?? written?.uid;
  const groups = flags.asGroup ?? written?.groups ?? [];
  const extra = Object.entries(written?.extra ?? {});
  if (!user) {
    if (!uid && groups.length + extra.length === 0) return {};
    const problem = 'Groups, a UID or extra fields can be impersonated only together with a user.';
    throw new PoolwardenError('BadUsage', `${problem} Add --as, or set "as" for the kubeconfig's user.`);
  }
  return {
    'Impersonate-User': headerValue(user),
    ...(uid && { 'Impersonate-Uid': headerValue(uid) }),
    ...(groups.length > 0 && { 'Impersonate-Group': groups.map(headerValue) }),
    ...Object.fromEntries(extra.map(([key, all]) => [`Impersonate-Extra-${headerKey(key)}`, all.map(headerValue)])),
  };
}

/** The API server reads a header as UTF-8, and Node writes one byte for each character. */
function headerValue(value: string): string {
  if (!/\p{Cc}/u.test(value)) return Buffer.from(value).toString('latin1');
  throw new PoolwardenError('BadUsage', `Cannot impersonate ${JSON.stringify(value)}. Remove its control character.`);
}

function headerKey(key: string): string {
  return encodeURIComponent(key).replaceAll('(', '%28').replaceAll(')', '%29');
}
