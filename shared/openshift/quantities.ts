const QUANTITY = /^([+-]?(?:\d+\.?\d*|\.\d+))(?:([KMGTPE])i|([numkMGTPE])|[eE]([+-]?\d+))?$/;
const DECIMAL_STEPS = 'num kMGTPE';

/** The value of a Kubernetes quantity, such as `50Mi` or `500m`. Undefined for anything else, such as `1GB`. */
export function parseQuantity(given: unknown): number | undefined {
  const [, number, binary, decimal = ' ', exponent = '0'] = QUANTITY.exec(String(given).slice(0, 100)) ?? [];
  if (number === undefined) return undefined;
  if (binary) return Number(number) * 1024 ** ('KMGTPE'.indexOf(binary) + 1);
  return Number(`${number}e${Number(exponent) + (DECIMAL_STEPS.indexOf(decimal) - 3) * 3}`);
}

const MOST_CPUS = 8192;

/** The CPUs of a list such as `0-3,8`, in order. Undefined if Kubernetes cannot parse the list. */
export function parseCpus(list: string): number[] | undefined {
  const cpus = new Set<number>();
  for (const range of list === '' ? [] : list.split(',', MOST_CPUS)) {
    const [, first, last = first] = /^(\d+)(?:-(\d+))?$/.exec(range) ?? [];
    if (!(Number(first) <= Number(last) && Number(last) < MOST_CPUS)) return undefined;
    for (let cpu = Number(first); cpu <= Number(last); cpu++) cpus.add(cpu);
  }
  return [...cpus].sort((a, b) => a - b);
}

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

/** A length of time that a person gives: as Go reads it, and with whole days in front, such as `2d12h`. */
export function millisecondsOf(text: string): number | undefined {
  const nanoseconds = parseDuration(text.replace(/^(\d+)d/, (_, days: string) => `${Number(days) * 24}h`));
  return nanoseconds === undefined ? undefined : Number(nanoseconds) / 1e6;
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
