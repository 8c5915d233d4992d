import * as z from 'zod';
import type { Api } from './api.ts';

const tokenRequest = z.object({ status: z.object({ token: z.string() }) });

/** A ServiceAccount's token. With no audience it is for the API server. */
export async function mintToken(
  api: Api,
  namespace: string,
  account: string,
  spec: { audiences: string[]; expirationSeconds: number },
): Promise<string> {
  const path = `/api/v1/namespaces/${namespace}/serviceaccounts/${account}/token`;
  return tokenRequest.parse(await api.call('POST', path, { body: { spec } })).status.token;
}
