import type { Verdict } from '../../engine/verdict.ts';
import type { Topology } from './config-file.ts';

/** The values that the exporter should have. */
export interface Wanted {
  topology: Topology;
  /** Completes "..., as <source>". */
  source: string;
  /** Changes when a person asks for something anew, which earns a new repair. */
  requestVersion: unknown;
  /** Set where the ConfigMap is nobody's to keep, and a difference is only reported. */
  reportOnly?: boolean;
  /** Said in place of `InSync`, if having these values is not all that there is to know. */
  caveat?: Verdict;
}
