import * as z from 'zod';
import type { Api } from '../cluster/api.ts';
import { PoolwardenError } from '../errors.ts';
import { flag, listOf, section, text } from '../openshift/meta.ts';

/** The API server accepts no token with this audience, so a token that leaks gives no access to the cluster. */
export const AUDIENCE = 'poolwarden';
export const RETRY_ACCOUNT = 'poolwarden-retry';
/** Names the function that a caller of `/retry` means, as a URL may lead to another. */
export const FUNCTION_HEADER = 'poolwarden-function';
const INVOKE = { group: 'serving.knative.dev', resource: 'services', subresource: 'invoke', verb: 'create' };

const tokenReview = z.object({
  status: section({
    authenticated: flag,
    audiences: listOf(z.string()),
    user: section({ username: text, uid: text, groups: listOf(z.string()), extra: z.unknown().optional() }),
  }),
});
const accessReview = z.object({ status: section({ allowed: flag }) });

/** Returns the name of a caller who may invoke the function, and throws for any other. */
export async function authorize(
  api: Api,
  authorization: string | undefined,
  target: { name: string; namespace: string },
): Promise<string> {
  const mint = `oc create token ${RETRY_ACCOUNT} -n ${target.namespace} --audience ${AUDIENCE}`;
  const token = /^Bearer +(\S+)$/i.exec(authorization ?? '')?.[1];
  if (!token) throw new PoolwardenError('BadToken', `A bearer token is needed. Get one with: ${mint}`);

  const { status } = tokenReview.parse(
    await review(api, 'authentication.k8s.io/v1', 'TokenReview', { token, audiences: [AUDIENCE] }),
  );
  // An authenticator that knows no audiences may accept the token without naming this one.
  if (!status.authenticated || !status.audiences.includes(AUDIENCE)) {
    throw new PoolwardenError('BadToken', `The token is not valid for the audience ${AUDIENCE}. Get one with: ${mint}`);
  }
  const { username, ...identity } = status.user;
  const spec = { user: username, ...identity, resourceAttributes: { ...INVOKE, ...target } };
  const access = accessReview.parse(await review(api, 'authorization.k8s.io/v1', 'SubjectAccessReview', spec));
  if (!access.status.allowed) {
    const right = `create services/invoke (${INVOKE.group}) named ${target.name} in ${target.namespace}`;
    throw new PoolwardenError('MayNotInvoke', `${username} may not ${right}.`);
  }
  return username;
}

function review(api: Api, apiVersion: string, kind: string, spec: unknown): Promise<unknown> {
  return api.call('POST', `/apis/${apiVersion}/${kind.toLowerCase()}s`, { body: { apiVersion, kind, spec } });
}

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
