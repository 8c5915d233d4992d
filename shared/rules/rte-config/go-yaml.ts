// The topology exporter restarts when any byte of its config changes. So Poolwarden must write YAML exactly as the
// NUMA operator's library (go-yaml 2) does. JavaScript's libraries choose other quotes and another order of keys.

const NOT_A_STRING = [
  /^(|~|<<|null|Null|NULL|[yYnN]|yes|Yes|YES|no|No|NO|true|True|TRUE|false|False|FALSE|on|On|ON|off|Off|OFF)$/,
  /^([-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))$/,
  /^[-+]?\d[\d_]*(:[0-5]?\d)+(\.[\d_]*)?$/,
  /^\d{4}-\d\d?-\d\d?([Tt ]\d\d?:\d\d?:\d\d?.*)?$/,
];
const NUMBER = /^[-+]?((\.\d+|\d+(\.\d*)?)([eE][-+]?\d+)?|0[xX][\da-fA-F]+|0[oO][0-7]+|0[bB][01]+)$/;
const NOT_PLAIN = /^[ #,[\]{}&*!|>'"%@`]|^[-?]( |$)|^(---|\.\.\.)|:( |$)| #| $/;

export function scalar(value: string): string {
  const isNumber =
    /^[-+.\d]/.test(value) && NUMBER.test(value.replaceAll('_', '')) && Math.abs(Number(value)) !== Infinity;
  if (isNumber || NOT_A_STRING.some((pattern) => pattern.test(value))) return `"${value}"`;
  // No pod's name has characters outside printable ASCII. They need not match go-yaml, and only have to read back the
  // same.
  if (/[^ -~]/.test(value))
    return JSON.stringify(value).replace(/[^ -~]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
  return NOT_PLAIN.test(value) ? `'${value.replaceAll("'", "''")}'` : value;
}

/** At the first difference, other characters come before letters, and runs of digits compare as numbers. */
export function compareKeys(a: string, b: string): number {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  if (at === a.length || at === b.length) return a.length - b.length;

  const [aIsLetter, bIsLetter] = [a, b].map((key) => /\p{L}/u.test(key.charAt(at)));
  const byCharacter = a.charCodeAt(at) - b.charCodeAt(at);
  if (aIsLetter || bIsLetter) return aIsLetter && bIsLetter ? byCharacter : aIsLetter ? 1 : -1;
  // A zero counts for something when it continues a number.
  const lead = /[1-9]\d*$/.test(a.slice(0, at)) ? '1' : '';
  const [aDigits = '', bDigits = ''] = [a, b].map((key) => lead + (/^\d*/.exec(key.slice(at))?.[0] ?? ''));
  return Number(aDigits) - Number(bDigits) || aDigits.length - bDigits.length || byCharacter;
}
