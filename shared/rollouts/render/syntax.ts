const REMOTE_SOURCE = /^(https?|tftp|s3|gs|arn):/i;
const DATA_URL_HEAD = /^data:([\w.+-]+\/[\w.+-]+)?(;[\w.+-]+=[^;,]+)*(;base64)?,/;
const NEEDS_ESCAPE = /[^!-~]|["#<>[\\\]^`{|}]|%(?![0-9a-f]{2})/i;

/** Undefined for a source that Ignition accepts. The answer never quotes the source. */
export function whySourceIsInvalid(source: string): string | undefined {
  if (source === '' || REMOTE_SOURCE.test(source)) return undefined;
  const [head, , , base64] = DATA_URL_HEAD.exec(source) ?? [];
  if (!head) return 'is neither a data URL nor a URL that Ignition can fetch';
  const payload = source.slice(head.length);
  if (!base64) return NEEDS_ESCAPE.test(payload) ? 'has a character that is not percent-encoded' : undefined;
  return payload.length % 4 === 0 && /^[A-Za-z0-9+/]*={0,2}$/.test(payload) ? undefined : 'is not valid base64';
}

/** The number of the first line of a systemd unit that cannot be parsed. Text before the first section is skipped. */
export function firstBadLine(unit: string): number | undefined {
  let isInSection = false;
  let isContinued = false;
  for (const [index, untrimmed] of unit.split('\n').entries()) {
    const line = untrimmed.trim();
    const isSkipped = isContinued || line === '' || /^[#;]/.test(line);
    isContinued = line.endsWith('\\');
    if (isSkipped) continue;
    isInSection ||= line.startsWith('[');
    const isValid = line.startsWith('[') ? /^\[[^\]]*\]$/.test(line) : !isInSection || line.includes('=');
    if (!isValid) return index + 1;
  }
  return undefined;
}
