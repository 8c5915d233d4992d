import { isTree, type Tree } from '../../data.ts';
import { isKubeletSetting } from '../generators/kubelet-fields.ts';
import type { Tokens } from './tokens.ts';
import { keepingOnly, mapFields, wordsOf } from './trees.ts';

const NESTED = wordsOf(
  'mode clientCAFile cacheTTL cacheAuthorizedTTL cacheUnauthorizedTTL swapBehavior format flushFrequency infoBufferSize',
  'maxContainerRestartPeriod key value effect limits.*',
);

/** Kubelet settings may be shown. The exceptions are the two that can hold credentials, and those that are not known. */
export function concealSettings(settings: Tree, { hide }: Tokens): Tree {
  return mapFields(settings, (name, value) => {
    if (!isKubeletSetting(name) || /^staticPodURL/i.test(name)) return keepingOnly(value, new Set(), hide);
    const isMapOfQuantities = /^(eviction|\w+Reserved$|\w+PolicyOptions$)/i.test(name) && isTree(value);
    if (isMapOfQuantities)
      return mapFields(value, (_, each) =>
        /^([\d.]+[\w%.]{0,8}|true|false)$/.test(String(each)) ? each : hide(String(each)),
      );
    return keepingOnly(value, new Set([...NESTED, name]), hide, name);
  });
}
