import { distance } from 'fastest-levenshtein';
import { PoolwardenError } from '../../shared/errors.ts';
import { CLUSTER, MCO } from '../../shared/openshift/core.ts';
import { groupOf, metadata } from '../../shared/openshift/meta.ts';
import { KNOWN_KINDS } from '../../shared/proposals/known-kinds.ts';
import type { Manifest } from '../../shared/proposals/manifest.ts';

const SHORT_NAMES = new Map([
  ['mc', `machineconfig.${MCO}`],
  ['mcp', `machineconfigpool.${MCO}`],
  ['ctrcfg', `containerruntimeconfig.${MCO}`],
]);

/**
 * Only a kind with a longer name than this is suggested for a typing error. A short name is close to too many others.
 */
const SHORT_KIND = 10;

/** Reads one `--delete`. As with `oc`, the kind may be in any case, in the plural, or followed by its group. */
export function parseDeletion(argument: string): Manifest {
  const [, spelled, name] = /^([A-Za-z][\w.-]*)\/([^/\s]+)$/.exec(argument) ?? [];
  if (!spelled || !name) {
    const example = 'such as MachineConfig/50-worker-chrony';
    throw new PoolwardenError(
      'BadUsage',
      `--delete cannot use ${JSON.stringify(argument)}. Give it Kind/name, ${example}.`,
    );
  }
  const [word = '', ...group] = (SHORT_NAMES.get(spelled.toLowerCase()) ?? spelled.toLowerCase()).split('.');
  const candidates = KNOWN_KINDS.filter(
    ({ apiVersion, kind, plural }) =>
      [kind.toLowerCase(), plural].includes(word) && groupOf(apiVersion).startsWith(group.join('.')),
  );
  const meant = KNOWN_KINDS.find(({ kind }) => kind.length > SHORT_KIND && distance(kind.toLowerCase(), word) <= 2);
  if (candidates.length === 0 && meant) {
    throw new PoolwardenError(
      'BadUsage',
      `--delete names the kind ${JSON.stringify(spelled)}, which Poolwarden does not know. Did you mean ${meant.kind}?`,
    );
  }
  // Two kinds are called Node. The name `cluster` means nodes.config/cluster, and any other name means a machine.
  const { apiVersion, kind } = (name === CLUSTER ? candidates[0] : candidates.at(-1)) ?? {
    apiVersion: '',
    kind: spelled,
  };
  return { apiVersion, kind, metadata: metadata.parse({ name }), content: {} };
}
