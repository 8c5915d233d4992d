import { isDeepStrictEqual } from 'node:util';
import type { KubeletConf } from '../../openshift/machine-configs.ts';
import { parseDocuments } from '../../yaml.ts';

const KEY = 'nodeStatusUpdateFrequency';
const BASE64 = 'data:text/plain;charset=utf-8;base64,';
const PERCENT = 'data:text/plain,';
const VALUE = new RegExp(`(?<=^${KEY}: +["']?|"${KEY}"\\s*:\\s*")[\\w.]+`, 'm');

/**
 * Returns kubelet.conf with a new frequency, and with every other byte unchanged. The Machine Config Operator will
 * generate this file again one day, and any difference from its version would reboot the workers a second time.
 * Returns undefined if the file is not in a form that the operator generates.
 */
export function withFrequency(
  { file, text, values }: KubeletConf,
  frequency: string,
): { source: string; text: string } | undefined {
  const found = text.split(KEY).length === 2 ? VALUE.exec(text) : null;
  if (!found || file.contents?.compression) return undefined;
  const before = text.slice(0, found.index);
  const after = text.slice(found.index + found[0].length);
  const edited = before + frequency + after;
  const [was, becomes] = [text, edited].map((content) => parseDocuments(content, 'kubelet.conf')[0]);
  if (found[0] !== values[KEY] || !isDeepStrictEqual(becomes, Object.assign({}, was, { [KEY]: frequency })))
    return undefined;

  const source = file.contents?.source ?? '';
  if (source === BASE64 + Buffer.from(text).toString('base64')) {
    return { source: BASE64 + Buffer.from(edited).toString('base64'), text: edited };
  }
  if (!source.startsWith(PERCENT)) return undefined;
  // Encoders differ in what they escape, so the value is replaced inside the encoded text.
  const bytes = source.slice(PERCENT.length).match(/%..|[ -~]/g) ?? [];
  if (bytes.length !== Buffer.byteLength(text) || PERCENT + bytes.join('') !== source) return undefined;
  bytes.splice(Buffer.byteLength(before), found[0].length, frequency);
  return { source: PERCENT + bytes.join(''), text: edited };
}
