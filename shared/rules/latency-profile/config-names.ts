// Four kinds of MachineConfig hold a whole kubelet.conf for pool worker. They merge in the order of their names, and
// the nodes get the file from the last one. The code calls them by their numbers:
//
//   01-worker-kubelet                 the Machine Config Operator's template
//   97-worker-generated-kubelet       generated from nodes.config/cluster, and so the first to have a new profile
//   98-worker-generated-kubelet       generated from the feature gates, and gets the profile some seconds later
//   99-worker-generated-kubelet[-N]   one for each KubeletConfig, and not updated when the profile changes
export const TEMPLATE = '01-worker-kubelet';
export const generatedName = (family: 97 | 98 | 99, pool = 'worker'): string => `${family}-${pool}-generated-kubelet`;
/** In merge order. The nodes get their kubelet.conf from the last one that exists. */
export const NAMES_OF_99S = Array.from(
  { length: 10 },
  (_, suffix) => generatedName(99) + (suffix > 0 ? `-${suffix}` : ''),
);
