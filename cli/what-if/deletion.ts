import { distance } from 'fastest-levenshtein';
import { PoolwardenError } from '../../shared/errors.ts';
import { CLUSTER, MCO } from '../../shared/openshift/core.ts';
import { groupOf, metadata } from '../../shared/openshift/meta.ts';
import { KNOWN_KINDS } from '../../shared/rollouts/proposal/known-kinds.ts';
import type { Manifest } from '../../shared/rollouts/proposal/manifest.ts';

const SHORT_NAMES = new Map([
  ['mc', `machineconfig.${MCO}`],
  ['mcp', `machineconfigpool.${MCO}`],
  ['ctrcfg', `containerruntimeconfig.${MCO}`],
]);

/** A short name is close to the names of too many other kinds to be taken for a typing error. */
const SHORT_KIND = 10;

/** Reads one `--delete`. As with `oc`, the kind may be in any case, in the plural, or followed by its group. */
export function parseDeletion(argument: string): Manifest {
  const [, spelled, name] = /^([A-Za-z][\w.-]*)\/([^/\s]+)$/.exec(argument) ?? [];
  if (!spelled || !name) {
    const example = 'such as MachineConfig/50-worker-chrony';
    throw new PoolwardenError('BadUsage', `--delete takes Kind/name, ${example}, and not ${JSON.stringify(argument)}.`);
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
      `--delete names the kind ${JSON.stringify(spelled)}. Did you mean ${meant.kind}?`,
    );
  }
  // Of the two kinds called Node, only the machine can have another name than `cluster`.
  const { apiVersion, kind } = (name === CLUSTER ? candidates[0] : candidates.at(-1)) ?? {
    apiVersion: '',
    kind: spelled,
  };
  return { apiVersion, kind, metadata: metadata.parse({ name }), content: {} };
}
