import type { RequestOptions } from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { parseJson } from '../data.ts';
import { messageOf, PoolwardenError } from '../errors.ts';
import type { Resource } from '../openshift/meta.ts';
import { clip } from '../text.ts';
import type { Credentials } from './credentials.ts';
import { type Answer, exchange } from './exchange.ts';

/** Also our name in `managedFields`, which the API server takes from the user agent. */
export const FIELD_MANAGER = 'poolwarden';

const REQUEST_LIMIT_MS = 10_000;
const CREDENTIALS_MAX_AGE_MS = 60_000;
const MAX_ATTEMPTS = 4;
const MAX_RETRY_AFTER_S = 10;
/** OpenSSL's codes for a server certificate that our CA did not sign. */
const UNTRUSTED_CERTIFICATE =
  /^(UNABLE_TO_(VERIFY_LEAF|GET_ISSUER)|(DEPTH_ZERO_)?SELF_SIGNED_CERT|CERT_(SIGNATURE_FAILURE|UNTRUSTED|HAS_EXPIRED))/;

export interface Call {
  body?: unknown;
  contentType?: string;
  accept?: string;
}

export function pathOf(resource: Resource, namespace?: string, name?: string, subresource?: string): string {
  const root = resource.apiVersion.includes('/') ? 'apis' : 'api';
  const scope = resource.namespaced && namespace ? ['namespaces', namespace] : [];
  const segments = [...scope, resource.plural, name, subresource].filter((segment) => segment !== undefined);
  const unsafe = segments.find((segment) => /^\.{0,2}$/.test(segment));
  if (unsafe !== undefined) throw new PoolwardenError('BadData', `"${unsafe}" is not the name of a ${resource.kind}.`);
  return `/${root}/${resource.apiVersion}/${segments.map(encodeURIComponent).join('/')}`;
}

/** JSON over kept-alive connections to the API server. Anything but a 2xx is thrown. */
export class Api {
  private readonly credentials: Credentials;
  private readonly limitMs: number;
  private loaded: { options: Promise<RequestOptions>; at: number } | undefined;

  constructor(credentials: Credentials, limitMs = REQUEST_LIMIT_MS) {
    this.credentials = credentials;
    this.limitMs = limitMs;
  }

  async call(method: string, path: string, call: Call = {}): Promise<unknown> {
    for (let attempt = 1; ; attempt++) {
      const answer = await this.send(method, path, call, attempt);
      if (answer.status >= 200 && answer.status < 300) return this.bodyOf(answer);
      if (answer.status === 401) this.loaded = undefined;
      const waitSeconds = secondsToRetry(answer, attempt);
      if (waitSeconds === undefined) throw refusal(method, path, answer);
      await sleep(waitSeconds * 1000);
    }
  }

  private async send(method: string, path: string, call: Call, attempt: number): Promise<Answer> {
    const { server } = this.credentials;
    const loading = this.options();
    const options = await loading;
    const headers = {
      ...options.headers,
      'user-agent': FIELD_MANAGER,
      accept: call.accept ?? 'application/json',
      'content-type': call.contentType ?? 'application/json',
    };
    const url = new URL(server.pathname.replace(/\/$/, '') + path, server);
    try {
      return await exchange(url, { ...options, method, headers }, JSON.stringify(call.body), this.limitMs);
    } catch (error) {
      // A kept-alive connection may have been closed just now. Only a read is safe to repeat: a write may have landed.
      const { code = '' } = error as NodeJS.ErrnoException;
      if (code === 'ECONNRESET' && method === 'GET' && attempt === 1) return this.send(method, path, call, attempt + 1);
      // The cluster's CA may have rotated. Nothing was sent before the handshake failed, so a write may be repeated too.
      const isUntrusted = UNTRUSTED_CERTIFICATE.test(code);
      if (isUntrusted && this.loaded?.options === loading) await this.load(true);
      if (isUntrusted && attempt === 1) return this.send(method, path, call, attempt + 1);
      const cure = `Check that ${isUntrusted ? "the kubeconfig has the cluster's present CA" : 'it is up'}, and that this is the right cluster.`;
      const message = `Cannot reach the API server at ${server.origin}: ${messageOf(error)}. ${cure}`;
      throw new PoolwardenError('ApiUnreachable', message);
    }
  }

  private options(): Promise<RequestOptions> {
    return this.loaded && Date.now() - this.loaded.at <= CREDENTIALS_MAX_AGE_MS
      ? this.loaded.options
      : this.load(false);
  }

  private load(rereadsKubeconfig: boolean): Promise<RequestOptions> {
    const options = this.credentials.load(rereadsKubeconfig).catch((error: unknown) => {
      this.loaded = undefined;
      throw new PoolwardenError('Unauthorized', `Cannot load the cluster's credentials: ${messageOf(error)}`);
    });
    this.loaded = { options, at: Date.now() };
    return options;
  }

  private bodyOf(answer: Answer): unknown {
    const body = parseJson(answer.text);
    if (body !== undefined) return body;
    throw new PoolwardenError('ApiError', `${this.credentials.server.origin} sent no JSON. Is it an API server?`);
  }
}

function secondsToRetry(answer: Answer, attempt: number): number | undefined {
  // The token may have rotated since we read it.
  if (answer.status === 401 && attempt === 1) return 0;
  if (answer.status !== 429 || attempt >= MAX_ATTEMPTS) return undefined;
  const header = answer.headers['retry-after'] ?? '1';
  const seconds = /^\d+$/.test(header) ? Number(header) : (Date.parse(header) - Date.now()) / 1000;
  return seconds <= MAX_RETRY_AFTER_S ? Math.max(seconds, 0) : undefined;
}

const statusBody = z.object({ message: z.string() });

function refusal(method: string, path: string, { status, text }: Answer): PoolwardenError {
  const said = clip(statusBody.safeParse(parseJson(text)).data?.message ?? text.trim(), 600);
  if (status === 401) {
    const cure = 'Log in again with `oc login`.';
    return new PoolwardenError('Unauthorized', `The API server does not accept our credentials. ${cure}`, status);
  }
  if (status === 403) {
    const cure = 'Use an account that may, or apply the shipped roles again.';
    return new PoolwardenError('Forbidden', `No permission: ${said}. ${cure}`, status);
  }
  return new PoolwardenError(
    'ApiError',
    `${method} ${path.split('?')[0]} was answered with ${status}: ${said}`,
    status,
  );
}
