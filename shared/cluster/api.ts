import type { RequestOptions } from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { parseJson } from '../data.ts';
import { messageOf, PoolwardenError } from '../errors.ts';
import { FIELD_MANAGER, type Resource } from '../openshift/meta.ts';
import { quoted } from '../text.ts';
import { isForwarded, MAX_CONNECTIONS } from './connection/endpoint.ts';
import { isUntrusted, TRUST_IT, whyProxyFails, whyUnreachable } from './connection/why-unreachable.ts';
import type { Credentials, Setback } from './credentials.ts';
import { type Answer, type ExchangeError, exchange, RequestQueue } from './exchange.ts';

const SILENCE_LIMIT_MS = 10_000;
const CREDENTIALS_MAX_AGE_MS = 60_000;
const MAX_ATTEMPTS = 4;
const MAX_RETRY_AFTER_S = 10;

interface Call {
  body?: unknown;
  contentType?: string;
  accept?: string;
}

/** Why a request was sent again. A server that restarts with a new CA can cause all three in a row. */
type Retried = 'closed' | 'reset' | 'untrusted';

/** The path of one version of an API group. It lists that version's resources. */
export function rootOf(apiVersion: string): string {
  return `/${apiVersion.includes('/') ? 'apis' : 'api'}/${apiVersion}`;
}

export function pathOf(resource: Resource, namespace?: string, name?: string, subresource?: string): string {
  const scope = resource.namespaced && namespace ? ['namespaces', namespace] : [];
  const segments = [...scope, resource.plural, name, subresource].filter((segment) => segment !== undefined);
  const unsafe = segments.find((segment) => /^\.{0,2}$/.test(segment));
  if (unsafe !== undefined) throw new PoolwardenError('BadData', `"${unsafe}" is not the name of a ${resource.kind}.`);
  return `${rootOf(resource.apiVersion)}/${segments.map(encodeURIComponent).join('/')}`;
}

export type MetadataKind = 'PartialObjectMetadata' | 'PartialObjectMetadataList';

/** The `accept` header that asks for the metadata of objects alone. A server that cannot do that sends them whole. */
export function acceptMetadata(as: MetadataKind): string {
  return `application/json;as=${as};g=meta.k8s.io;v=v1,application/json`;
}

interface ApiOptions {
  /** For how long the server may be silent. */
  limitMs?: number;
  /** For a caller that may be far away. Inside the cluster, packing would cost the API server more than it saves. */
  acceptsGzip?: boolean;
}

/** Sends JSON requests to the API server over kept-alive connections. Any answer but a 2xx is thrown as an error. */
export class Api {
  /** The name of the kubeconfig's context. */
  readonly context: string;
  private readonly credentials: Credentials;
  private readonly limitMs: number;
  private readonly acceptsGzip: boolean;
  private readonly queue = new RequestQueue();
  private clockOffsetMs = 0;
  private loaded: { options: Promise<RequestOptions>; at: number; isRefused?: boolean } | undefined;

  constructor(credentials: Credentials, { limitMs = SILENCE_LIMIT_MS, acceptsGzip = false }: ApiOptions = {}) {
    this.context = credentials.context;
    this.credentials = credentials;
    this.limitMs = limitMs;
    this.acceptsGzip = acceptsGzip;
  }

  /** The API server's time, once it has answered. A laptop's clock may be wrong, and the guard goes by the server's. */
  now(): Date {
    return new Date(Date.now() + this.clockOffsetMs);
  }

  /** The header has whole seconds, and was set at some time during the request. So it only bounds the offset. */
  private noteTime({ headers }: Answer, sentAtMs: number): void {
    const serverMs = Date.parse(headers.date ?? '');
    if (Number.isNaN(serverMs)) return;
    const [least, most] = [serverMs - Date.now(), serverMs + 1000 - sentAtMs];
    this.clockOffsetMs = Math.min(Math.max(this.clockOffsetMs, least), most);
  }

  async call(method: string, path: string, call: Call = {}): Promise<unknown> {
    for (let attempt = 1; ; attempt++) {
      const sentAtMs = Date.now();
      const answer = await this.send(method, path, call);
      this.noteTime(answer, sentAtMs);
      if (answer.status >= 200 && answer.status < 300) return this.bodyOf(answer);
      const waitSeconds = secondsToRetry(answer, attempt);
      if (waitSeconds === undefined) throw this.refusalByProxy(answer) ?? refusal(method, path, answer);
      await sleep(waitSeconds * 1000);
    }
  }

  private async send(method: string, path: string, call: Call, retriedFor: Retried[] = []): Promise<Answer> {
    const { server } = this.credentials;
    const loading = this.options();
    const options = await loading;
    const headers = { ...options.headers, ...this.headersOf(call) };
    const url = new URL(server.pathname.replace(/\/$/, '') + path, server);
    const target = isForwarded(this.credentials) && { path: url.href };
    try {
      const request = { ...options, ...target, method, headers };
      const answer = await this.queue.run(() => exchange(url, request, JSON.stringify(call.body), this.limitMs));
      // Other credentials may have been loaded while this request was under way. Its 401 says nothing about those.
      if (answer.status === 401 && this.loaded?.options === loading) this.loaded.isRefused = true;
      return answer;
    } catch (error) {
      // A kept-alive connection may have been closed just now. Only a read is safe to repeat: a write may have landed.
      const { code, wasConnectionReused } = error as ExchangeError;
      // A server closes its idle connections together, so the next one in the pool may be closed too.
      const mayRepeat = wasConnectionReused ? retriedFor.length <= MAX_CONNECTIONS : !retriedFor.includes('reset');
      if (code === 'ECONNRESET' && method === 'GET' && mayRepeat)
        return this.send(method, path, call, [...retriedFor, wasConnectionReused ? 'closed' : 'reset']);
      // The cluster's CA may have rotated. Nothing was sent before the handshake failed, so a write may be repeated too.
      if (isUntrusted(error) && this.loaded?.options === loading) await this.load('untrusted');
      if (isUntrusted(error) && !retriedFor.includes('untrusted'))
        return this.send(method, path, call, [...retriedFor, 'untrusted']);
      throw this.unreachable(this.causeOf(error), error);
    }
  }

  private headersOf(call: Call): Record<string, string> {
    return {
      'user-agent': FIELD_MANAGER,
      accept: call.accept ?? 'application/json',
      'content-type': call.contentType ?? 'application/json',
      ...(this.acceptsGzip && { 'accept-encoding': 'gzip' }),
    };
  }

  private causeOf(error: unknown): string {
    const cures = {
      untrusted: this.credentials.namesCa()
        ? "Check that the kubeconfig has the cluster's present CA, and that this is the right cluster."
        : `The kubeconfig names no certificate-authority. ${TRUST_IT}`,
      wrongName: "Use one of the certificate's names in the kubeconfig, as the server or as tls-server-name.",
    };
    const otherwise = `${messageOf(error)}. Check that it is up, and that this is the right cluster.`;
    return whyUnreachable(error, this.credentials, cures) ?? otherwise;
  }

  /** The API server explains an error in JSON, and a proxy does not. */
  private refusalByProxy({ status, text }: Answer): PoolwardenError | undefined {
    const { proxy } = this.credentials;
    if (!proxy || !isForwarded(this.credentials) || ![403, 407, 502, 503, 504].includes(status)) return undefined;
    if (status !== 407 && parseJson(text) !== undefined) return undefined;
    return this.unreachable(whyProxyFails(proxy, `it answered ${status}`, status));
  }

  private unreachable(why: string, cause?: unknown): PoolwardenError {
    const { origin } = this.credentials.server;
    return new PoolwardenError('ApiUnreachable', `Cannot reach the API server at ${origin}: ${why}`, { cause });
  }

  private options(): Promise<RequestOptions> {
    const { loaded } = this;
    if (loaded?.isRefused) return this.load('refused');
    const isFresh = loaded && Date.now() - loaded.at <= CREDENTIALS_MAX_AGE_MS && !this.credentials.hasExpired();
    return isFresh ? loaded.options : this.load();
  }

  private load(after?: Setback): Promise<RequestOptions> {
    const options = this.credentials.load(after).catch((error: unknown) => {
      this.loaded = undefined;
      throw new PoolwardenError('Unauthorized', `Cannot load the cluster's credentials: ${messageOf(error)}`, {
        cause: error,
      });
    });
    this.loaded = { options, at: Date.now() };
    return options;
  }

  private bodyOf(answer: Answer): unknown {
    const body = parseJson(answer.text);
    if (body !== undefined) return body;
    throw new PoolwardenError(
      'ApiError',
      `${this.credentials.server.origin} sent no JSON. Check that it is a Kubernetes API server.`,
    );
  }
}

function secondsToRetry(answer: Answer, attempt: number): number | undefined {
  // The token may have rotated since it was read.
  if (answer.status === 401 && attempt === 1) return 0;
  if (answer.status !== 429 || attempt >= MAX_ATTEMPTS) return undefined;
  const header = answer.headers['retry-after'] ?? '1';
  const seconds = /^\d+$/.test(header) ? Number(header) : (Date.parse(header) - Date.now()) / 1000;
  return seconds <= MAX_RETRY_AFTER_S ? Math.max(seconds, 0) : undefined;
}

const statusBody = z.object({ message: z.string() });

function refusal(method: string, path: string, { status, text }: Answer): PoolwardenError {
  const said = quoted(statusBody.safeParse(parseJson(text)).data?.message ?? text, 600);
  if (status === 401) {
    const cure = 'Log in again with `oc login`.';
    return new PoolwardenError('Unauthorized', `The API server does not accept the credentials. ${cure}`, { status });
  }
  if (status === 403) {
    return new PoolwardenError('Forbidden', `No permission: ${said}. ${cureOfForbidden(said)}`, { status });
  }
  return new PoolwardenError('ApiError', `${method} ${path.split('?')[0]} was answered with ${status}: ${said}`, {
    status,
  });
}

function cureOfForbidden(said: string): string {
  if (said.includes('User "system:anonymous"')) return 'You are not logged in. Log in with `oc login`.';
  if (said.includes('cannot impersonate'))
    return 'Use an account that may impersonate, or leave out --as and the "as" fields of the kubeconfig.';
  return "Use an account that has this right. If the account is one of Poolwarden's own, apply Poolwarden's manifests again.";
}
