import { readFileSync } from 'node:fs';

/** The file from which a running function reads its token. */
export const tokenFileOf = (fn) => fn.env.KUBECONFIG.replace(/kubeconfig$/, 'token');
export const tokenOf = (fn) => readFileSync(tokenFileOf(fn), 'utf8');
