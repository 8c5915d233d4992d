import { existsSync, readFileSync } from 'node:fs';
import type { RequestOptions } from 'node:https';
import * as z from 'zod';
import { parseJson } from '../data.ts';
import { messageOf, PoolwardenError } from '../errors.ts';
import type { Alert } from '../openshift/health.ts';
import { alert } from '../openshift/health.ts';
import type { Setting } from '../settings.ts';
import { SERVICE_ACCOUNT_DIR } from '../settings.ts';
import { exchange } from './exchange.ts';

/** Set by `install --alerts`. Without it, nothing asks for alerts. */
export const ALERTMANAGER_URL: Setting<string | undefined> = {
  variable: 'ALERTMANAGER_URL',
  schema: z.url({ protocol: /^https?$/ }).optional(),
};

const SILENCE_LIMIT_MS = 10_000;

/** Every alert that fires, silenced or not. It throws unless the answer can be trusted to be whole. */
export async function readAlerts(address: string): Promise<Alert[]> {
  const url = new URL('api/v2/alerts', address.replace(/\/?$/, '/'));
  const failure = (why: string, cause?: unknown): PoolwardenError =>
    new PoolwardenError('ApiError', `Poolwarden cannot read the alerts at ${url.origin}: ${why}.`, { cause });
  const answer = await exchange(url, identityFor(url), undefined, SILENCE_LIMIT_MS).catch((error: unknown) => {
    throw failure(messageOf(error), error);
  });
  if (answer.status !== 200) throw failure(`it answered ${answer.status}`);
  const alerts = z.array(alert).safeParse(parseJson(answer.text)).data;
  if (!alerts) throw failure('the answer is no list of alerts');
  // OpenShift's alert Watchdog always fires. An Alertmanager that has just restarted knows no alert yet.
  if (!alerts.some(({ labels }) => labels.alertname === 'Watchdog')) throw failure('the alert Watchdog is missing');
  return alerts;
}

/** OpenShift puts the pod's token and the CA of its services into the same folder. The token is sent only over TLS. */
function identityFor({ protocol }: URL): RequestOptions {
  const [token, ca] = ['token', 'service-ca.crt']
    .map((name) => `${SERVICE_ACCOUNT_DIR}/${name}`)
    .map((file) => (protocol === 'https:' && existsSync(file) ? readFileSync(file, 'utf8').trim() : undefined));
  return { ca, headers: token ? { authorization: `Bearer ${token}` } : {} };
}
