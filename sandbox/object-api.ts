// This file has a bundle of its own, as the generated client is large and only the demo needs it.
import { readFileSync } from 'node:fs';
import { get, type RequestOptions } from 'node:https';
import type { Readable } from 'node:stream';
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import type { HttpMethod, RequestContext, ResponseContext } from '@kubernetes/client-node/dist/gen/http/http.js';
import type { V1APIResource } from '@kubernetes/client-node/dist/gen/models/V1APIResource.js';
import { of } from '@kubernetes/client-node/dist/gen/rxjsStub.js';
import { KubernetesObjectApi } from '@kubernetes/client-node/dist/object.js';
import type { KubernetesObject } from '@kubernetes/client-node/dist/types.js';

const LIMIT_MS = 30_000;

export interface Call {
  body?: unknown;
  contentType?: string;
}

/**
 * The library's client for any kind of object, with plain JSON in both directions. The library's own models would drop
 * the fields that they do not know, which a strict apply must refuse, and would turn times into Dates.
 */
export class ObjectApi extends KubernetesObjectApi {
  private config = new KubeConfig();

  /** Takes a kubeconfig that `ControlPlane` wrote. */
  static connect(kubeconfig: string): ObjectApi {
    const { clusters, users } = JSON.parse(readFileSync(kubeconfig, 'utf8'));
    const { server, 'certificate-authority': caFile } = clusters[0].cluster;
    // The library overlooks `tokenFile`.
    const token = readFileSync(users[0].user.tokenFile, 'utf8');
    const config = new KubeConfig();
    config.loadFromClusterAndUser({ name: 'sandbox', server, caFile, skipTLSVerify: false }, { name: 'user', token });
    const api = config.makeApiClient(ObjectApi);
    api.config = config;
    api.keepConnections(caFile);
    return api;
  }

  /** For what the library has no method for, such as a subresource, a JSON patch or a strict apply. */
  call(method: string, path: string, { body, contentType = 'application/json' }: Call = {}): Promise<unknown> {
    const request = this.configuration.baseServer.makeRequestContext(path, method as HttpMethod);
    request.setHeaderParam('Accept', 'application/json');
    request.setHeaderParam('Content-Type', contentType);
    request.setBody(JSON.stringify(body));
    return this.requestPromise(request);
  }

  /** The path of the object, or of its collection if it has no name. */
  pathOf(object: KubernetesObject): Promise<string> {
    return this.specUriPath(object, object.metadata?.name ? 'read' : 'list');
  }

  override async resource(apiVersion: string, kind: string): Promise<V1APIResource> {
    const found = await super.resource(apiVersion, kind);
    if (!found) throw Object.assign(new Error(`The API server does not serve ${apiVersion}/${kind}.`), { status: 404 });
    return found;
  }

  /** The body of an answer that does not end. The library's `Watch` would give up after 30 quiet seconds. */
  async stream(path: string): Promise<Readable> {
    const options: RequestOptions = {};
    await this.config.applyToHTTPSOptions(options);
    return new Promise((resolve, reject) => {
      get(`${this.config.getCurrentCluster()?.server}${path}`, options, (answer) => {
        if (answer.statusCode === 200) resolve(answer);
        else reject(refusal(answer.resume().statusCode ?? 0, `${path} cannot be watched.`));
      }).on('error', reject);
    });
  }

  protected override async processResponse<T>({ httpStatusCode: status, headers, body }: ResponseContext): Promise<T> {
    const text = await body.text();
    const answer = headers['content-type']?.startsWith('application/json') ? JSON.parse(text) : text;
    if (status >= 300) throw refusal(status, answer.message ?? text);
    return answer;
  }

  /** The library makes a new pool of connections for each request. This keeps one for as long as the CA is the same. */
  private keepConnections(caFile: string): void {
    const pools = new Map<string, ReturnType<RequestContext['getDispatcher']>>();
    this.configuration.middleware.push({
      pre(request) {
        const ca = readFileSync(caFile, 'utf8');
        const pool = pools.get(ca) ?? request.getDispatcher();
        pools.set(ca, pool);
        if (pool) request.setDispatcher(pool);
        request.setSignal(AbortSignal.timeout(LIMIT_MS));
        return of(request);
      },
      post: of,
    });
  }
}

function refusal(status: number, said: string): Error {
  return Object.assign(new Error(`The API server answered with ${status}: ${said}`), { status });
}
