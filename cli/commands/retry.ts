import * as z from 'zod';
import type { Api } from '../../shared/cluster/api.ts';
import { chooseProxy } from '../../shared/cluster/connection/choose-proxy.ts';
import { openEndpoint } from '../../shared/cluster/connection/endpoint.ts';
import { TRUST_IT, whyUnreachable } from '../../shared/cluster/connection/why-unreachable.ts';
import { type Answer, exchange } from '../../shared/cluster/exchange.ts';
import { LiveReader } from '../../shared/cluster/live-reader.ts';
import { parseJson } from '../../shared/data.ts';
import { report } from '../../shared/engine/report.ts';
import { hasStatus, messageOf, PoolwardenError } from '../../shared/errors.ts';
import { AUDIENCE, FUNCTION_HEADER, mintToken, RETRY_ACCOUNT } from '../../shared/http/authenticate.ts';
import { OWN_NAMESPACE } from '../../shared/settings.ts';
import { clip } from '../../shared/text.ts';
import { type CommonOptions, connect, settings } from '../connect.ts';
import { finish, warnOfUnknownName } from '../rule-runs/run-selection.ts';
import type { Selection } from '../rule-runs/selection.ts';

const TOKEN_SECONDS = 600;
/** A little over the Service's own `timeoutSeconds`. */
const ANSWER_LIMIT_MS = 310_000;

const refusal = z.object({ message: z.string() });

export async function retry(
  functionName: string,
  selection: Selection,
  options: CommonOptions & { url: string; dryRun?: boolean; force?: boolean },
): Promise<number> {
  const url = retryUrl(options.url);
  const api = connect(options);
  const namespace = settings.get(OWN_NAMESPACE);
  const headers = {
    authorization: `Bearer ${await retryToken(api, namespace)}`,
    'content-type': 'application/json',
    [FUNCTION_HEADER]: functionName,
    // The Knative gateway picks the function by this host name. An https URL is a route, with a host name of its own.
    ...(url.protocol === 'http:' && { host: `${functionName}.${namespace}.svc.cluster.local` }),
  };
  const body = JSON.stringify({ name: selection.name, dryRun: options.dryRun, force: options.force });
  const answer = await post(url, headers, body);

  const json = parseJson(answer.text);
  const { data } = report.safeParse(json);
  if (data) {
    await warnOfUnknownName(selection, data, new LiveReader(api));
    return finish(data, options);
  }
  const said = refusal.safeParse(json).data?.message;
  if (said) throw new PoolwardenError('Refused', `${url.origin} answered ${answer.status}: ${clip(said, 800)}`);
  const hint = `Check that the function is deployed and ready: oc get ksvc -n ${namespace}`;
  throw unreachable(
    url,
    `${url.origin} answered ${answer.status}, but not as ${functionName} would. Something else may have answered. ${hint}`,
  );
}

async function post(url: URL, headers: Record<string, string>, body: string): Promise<Answer> {
  // A proxy would replace the Host header by which the gateway routes plain HTTP.
  const endpoint = { server: url, proxy: url.protocol === 'https:' ? chooseProxy(url, process.env) : undefined };
  const { agent } = await openEndpoint(endpoint, {}, process.env);
  return exchange(url, { agent, method: 'POST', headers }, body, ANSWER_LIMIT_MS).catch((error: unknown) => {
    const wrongName = "Use one of the certificate's names in --url.";
    const why = url.protocol === 'https:' && whyUnreachable(error, endpoint, { untrusted: TRUST_IT, wrongName });
    if (why) throw new PoolwardenError('Unreachable', `Cannot reach ${url.origin}: ${why}`, { cause: error });
    throw unreachable(url, `Nothing answers at ${url.origin} (${messageOf(error)}).`, error);
  });
}

function retryUrl(base: string): URL {
  const url = URL.canParse(base) ? new URL(base) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new PoolwardenError('BadUsage', `--url ${JSON.stringify(base)} is not a URL such as http://127.0.0.1:8080.`);
  }
  url.pathname = url.pathname.replace(/\/(retry)?$|$/, '/retry');
  return url;
}

async function retryToken(api: Api, namespace: string): Promise<string> {
  try {
    return await mintToken(api, namespace, RETRY_ACCOUNT, { audiences: [AUDIENCE], expirationSeconds: TOKEN_SECONDS });
  } catch (error) {
    if (hasStatus(error, 404)) {
      throw new PoolwardenError(
        'NotInstalled',
        `There is no ServiceAccount ${RETRY_ACCOUNT} in namespace ${namespace}. Install Poolwarden, or use \`poolwarden run\`.`,
        { cause: error },
      );
    }
    // A namespace that is being deleted also gives a 403, and no role would help with that.
    if (!hasStatus(error, 403) || !messageOf(error).includes('serviceaccounts/token')) throw error;
    const cure = `oc create rolebinding <name> -n ${namespace} --role poolwarden-operator --user <you>`;
    throw new PoolwardenError(
      'Forbidden',
      `You have no permission to create a token for ServiceAccount ${RETRY_ACCOUNT}. An administrator can grant it: ${cure}`,
      { cause: error },
    );
  }
}

function unreachable(url: URL, problem: string, cause?: unknown): PoolwardenError {
  const lines = [
    problem,
    'The functions are reached through the Knative gateway. Run this in another terminal, and then try again:',
    `  oc port-forward -n knative-serving-ingress svc/kourier-internal ${url.port || 8080}:80`,
    'On upstream Knative the namespace is kourier-system.',
  ];
  return new PoolwardenError('Unreachable', lines.join('\n'), { cause });
}
