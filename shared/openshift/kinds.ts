import { ConfigMaps, Namespaces, Nodes, Pods } from './core.ts';
import type { Kind } from './meta.ts';

/** Every kind that a rule reads. */
export const openshiftKinds: Kind[] = [Nodes, Namespaces, Pods, ConfigMaps];
