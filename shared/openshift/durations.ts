const UNITS: Record<string, bigint> = {
  ns: 1n,
  us: 1_000n,
  '\u00b5s': 1_000n,
  '\u03bcs': 1_000n,
  ms: 1_000_000n,
  s: 1_000_000_000n,
  m: 60_000_000_000n,
  h: 3_600_000_000_000n,
};
const MICROSECOND = 1_000n;
const MILLISECOND = 1_000_000n;
const SECOND = 1_000_000_000n;
const MAX_INT64 = 2n ** 63n - 1n;
const MAX_LENGTH = 100;

/** Nanoseconds, as Go's `time.ParseDuration` reads them. Undefined where it would fail. */
export function parseDuration(text: string): bigint | undefined {
  const unsigned = text.replace(/^[-+]/, '');
  if (unsigned === '0') return 0n;
  if (unsigned === '' || text.length > MAX_LENGTH) return undefined;

  const term = /(\d*)(?:\.(\d*))?([^\d.]+)/y;
  let total = 0n;
  while (term.lastIndex < unsigned.length) {
    const [, whole = '', fraction = '', unitName = ''] = term.exec(unsigned) ?? [];
    const unit = UNITS[unitName];
    if (typeof unit !== 'bigint' || whole + fraction === '') return undefined;
    total += (BigInt(whole + fraction) * unit) / 10n ** BigInt(fraction.length);
  }
  if (total > MAX_INT64) return undefined;
  return text.startsWith('-') ? -total : total;
}

/** As Go prints it: `1m30s`, `1h0m0s`, `2.5s`, `500ms`, `0s`. */
export function formatDuration(nanoseconds: bigint): string {
  if (nanoseconds < 0n) return `-${formatDuration(-nanoseconds)}`;
  if (nanoseconds === 0n) return '0s';
  if (nanoseconds < MICROSECOND) return `${nanoseconds}ns`;
  if (nanoseconds < MILLISECOND) return `${decimal(nanoseconds, MICROSECOND)}\u00b5s`;
  if (nanoseconds < SECOND) return `${decimal(nanoseconds, MILLISECOND)}ms`;
  const minutes = nanoseconds / (60n * SECOND);
  const hours = minutes / 60n;
  const seconds = `${decimal(nanoseconds % (60n * SECOND), SECOND)}s`;
  return `${hours > 0n ? `${hours}h` : ''}${minutes > 0n ? `${minutes % 60n}m` : ''}${seconds}`;
}

function decimal(value: bigint, unit: bigint): string {
  const fraction = String((value % unit) + unit)
    .slice(1)
    .replace(/0+$/, '');
  return fraction ? `${value / unit}.${fraction}` : String(value / unit);
}
