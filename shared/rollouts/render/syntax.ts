/** The first Ignition 3.x that can fetch from each sort of URL. */
const REMOTE_SINCE = new Map(Object.entries({ http: 0, https: 0, tftp: 0, s3: 0, gs: 2, arn: 4 }));
const DATA_URL_HEAD =
  /^data:((?:text|image|audio|video|application|message|multipart|[xX]-[\w.+-]*)\/[\w.+-]+)?(;[\w.+-]+=[^;,]+)*(;base64)?,/;
const NEEDS_ESCAPE = /[^!-~]|["#<>[\\\]^`{|}]|%(?![0-9a-f]{2})/i;

/** Undefined for a source that Ignition accepts. The answer never quotes the source. */
export function whySourceIsInvalid(source: string, minor: number): string | undefined {
  const since = source === '' ? 0 : REMOTE_SINCE.get(/^\w+(?=:)/.exec(source)?.[0].toLowerCase() ?? '');
  if (since !== undefined) return since > minor ? `is a sort of URL that needs Ignition 3.${since}` : undefined;
  const [head, , , base64] = DATA_URL_HEAD.exec(source) ?? [];
  if (!head) return 'is neither a data URL nor a URL that Ignition can fetch';
  const payload = source.slice(head.length);
  if (!base64) return NEEDS_ESCAPE.test(payload) ? 'has a character that is not percent-encoded' : undefined;
  return payload.length % 4 === 0 && /^[A-Za-z0-9+/]*={0,2}$/.test(payload) ? undefined : 'is not valid base64';
}

const MOST_BYTES_IN_LINE = 2047;
// A comment goes on after a backslash and one space, but a value only if the backslash is the last byte of its line.
const COMMENT = /[#;](?:[^\n]*\\ ?\n)*[^\n]*/.source;
const SECTION = /\[[^\]]*\][^\S\n]*(?=\n|$)/.source;
const OPTION = /(?!\[)[^=\r\n]*=(?:[^\n]*\\\n)*[^\n]*/.source;

/** The number of the first line of a systemd unit that cannot be parsed. Text before the first `[` is skipped. */
export function firstBadLine(unit: string): number | undefined {
  const preamble = new RegExp(`${COMMENT}|[^[#;\\n]+|\\n`, 'y');
  const body = new RegExp(`\\s+|${COMMENT}|${SECTION}|${OPTION}`, 'y');
  let pattern = preamble;
  for (let at = 0; at < unit.length; at = pattern.lastIndex) {
    if (unit[at] === '[') pattern = body;
    pattern.lastIndex = at;
    const [firstLine] = pattern.exec(unit)?.[0].split('\n', 1) ?? [];
    if (firstLine === undefined || Buffer.byteLength(firstLine) > MOST_BYTES_IN_LINE)
      return unit.slice(0, at).split('\n').length;
  }
  return undefined;
}
