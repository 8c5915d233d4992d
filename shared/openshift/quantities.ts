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
