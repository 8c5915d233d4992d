import { randomUUID } from 'node:crypto';
import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { waitFor } from '../../sandbox/processes.ts';

const isWrite = ({ verb, objectRef }) =>
  !['get', 'list', 'watch'].includes(verb) && !objectRef?.resource.endsWith('reviews');
export const isLedger = ({ objectRef }) => objectRef?.resource === 'configmaps' && objectRef.namespace === 'poolwarden';
export const isRecord = (entry) => isLedger(entry) || entry.objectRef?.resource === 'events';

/** What the functions asked of the API server from now on, by its own audit log. */
export function watchAudit(sandbox) {
  const file = sandbox.controlPlane.auditLog;
  const start = statSync(file).size;

  function read() {
    const buffer = Buffer.alloc(statSync(file).size - start);
    const handle = openSync(file, 'r');
    readSync(handle, buffer, 0, buffer.length, start);
    closeSync(handle);
    return buffer.toString();
  }

  async function ofAccounts(prefix) {
    // The API server logs a request after it has answered, so send one more request and wait for its entry.
    const marker = randomUUID();
    await sandbox.admin.api.call('GET', `/api/v1/namespaces/default?marker=${marker}`);
    await waitFor('the audit log', () => read().includes(marker));
    const lines = read().split('\n').slice(0, -1);
    const entries = lines
      .filter((line) => line.includes(`"username":"system:serviceaccount:${prefix}`))
      .map((line) => JSON.parse(line));
    return entries.filter(({ user }) => !user.username.endsWith('-source'));
  }

  const requests = () => ofAccounts('poolwarden:');
  const attempts = async () => (await requests()).filter(isWrite);
  const landed = async () => (await attempts()).filter((entry) => entry.responseStatus.code < 300 && !isRecord(entry));
  return {
    requests,
    /** Also the requests of the stand-ins that act under a controller's account. */
    everyones: () => ofAccounts(''),
    /** Every attempt to write, Events and the ledger included. */
    attempts,
    /** The writes that landed, without Events and the ledger. */
    landed,
    writes: async () =>
      (await landed()).map(({ verb, objectRef }) => `${verb} ${objectRef.resource}/${objectRef.name}`),
  };
}
