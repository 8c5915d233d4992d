import * as z from 'zod';
import { PoolwardenError } from '../errors.ts';
import { isTree, leavesOf } from '../json-tree.ts';
import { parseDocuments } from '../yaml.ts';
import { fileText, type IgnitionFile, kubeletConfOf, type MachineConfig } from './machine-configs.ts';
import { nameOf } from './meta.ts';
import { inRelease } from './release-table.ts';

const DROP_IN_FOLDER = '/etc/openshift/kubelet.conf.d/';
const NAMES = ['topologyManagerPolicy', 'topologyManagerScope', 'nodeStatusUpdateFrequency'] as const;
type Name = (typeof NAMES)[number];

const value = z.string().nullish();
const dropIn = z.object({
  topologyManagerPolicy: value,
  topologyManagerScope: value,
  nodeStatusUpdateFrequency: value,
});

/** What a kubelet runs with. An unset value is "". */
export interface KubeletSettings {
  values: Record<Name, string>;
  /** For each value that a drop-in sets, the path of that file. */
  dropIns: Partial<Record<Name, string>>;
}

/** kubelet.conf with the drop-ins laid over it. Undefined if the rendered config has no kubelet.conf. */
export function kubeletSettingsOf(rendered: MachineConfig): KubeletSettings | undefined {
  const conf = kubeletConfOf(rendered);
  if (!conf) return undefined;
  const settings: KubeletSettings = { values: { ...conf.values }, dropIns: {} };
  for (const file of dropInsOf(rendered)) {
    const origin = `${file.path} in MachineConfig ${nameOf(rendered)}`;
    const { data } = dropIn.safeParse(parseDocuments(fileText(file, rendered), origin)[0] ?? {});
    if (!data) throw new PoolwardenError('BadData', `Cannot read ${origin}: it is not a KubeletConfiguration.`);
    for (const name of NAMES.filter((candidate) => data[candidate] !== undefined)) {
      settings.values[name] = data[name] ?? '';
      settings.dropIns[name] = file.path;
    }
  }
  return settings;
}

/** In the order in which the kubelet walks the folder. Before 4.21 it does not read the folder at all. */
function dropInsOf(rendered: MachineConfig): IgnitionFile[] {
  if (inRelease(rendered, 'readsKubeletDropIns') === false) return [];
  const order = ({ path }: IgnitionFile): string => path.replaceAll('/', '\0');
  return rendered.spec.config.storage.files
    .filter(({ path }) => path.startsWith(DROP_IN_FOLDER) && path.endsWith('.conf'))
    .sort((a, b) => (order(a) < order(b) ? -1 : 1));
}

/** The kubelet settings that have a value, by dotted name, such as `evictionHard.memory.available`. */
export function byDottedName(settings: unknown): [string, unknown][] {
  return leavesOf(isTree(settings) ? settings : {}).filter(([, setting]) => (setting ?? '') !== '');
}
