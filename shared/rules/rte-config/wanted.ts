import type { Verdict } from '../../engine/verdict.ts';
import type { Topology } from './config-file.ts';

/** The topology settings that the topology exporter should have. */
export interface Wanted {
  topology: Topology;
  /** A whole sentence that says where the settings come from. */
  source: string;
  /** Changes when a person edits the objects that the settings come from. The count of repairs then starts again. */
  requestVersion: unknown;
  /** Set if neither the NUMA operator nor Poolwarden manages the ConfigMap. A difference is then only reported. */
  reportOnly?: boolean;
  /** Reported instead of `InSync`, if there is still a problem when the ConfigMap has these settings. */
  caveat?: Verdict;
}
