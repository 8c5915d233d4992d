import { MINUTE_MS } from '../../shared/clock.ts';
import { OWN_NAMESPACE } from '../../shared/settings.ts';
import { printable } from '../../shared/text.ts';
import { type CommonOptions, connect, settings } from '../connect.ts';
import { colours } from '../output/colours.ts';
import { printJson } from '../output/json.ts';
import { renderVerdict } from '../output/report.ts';
import { wrap } from '../output/wrap.ts';
import { readStatus, type Status } from '../status/read-status.ts';

export async function status(options: CommonOptions): Promise<number> {
  const found = await readStatus(connect(options), settings.get(OWN_NAMESPACE));
  if (options.output === 'json') printJson(found);
  else console.log(render(found));
  return found.healthy ? 0 : 1;
}

function ago(time: string): string {
  const minutes = Math.round((Date.now() - Date.parse(time)) / MINUTE_MS);
  return minutes < 120 ? `${minutes} min ago` : `${Math.round(minutes / 60)} h ago`;
}

function render({ healthy, functions, results }: Status): string {
  const sweeps = functions.flatMap(({ name, lastSweep, mode, overdue, failure, skippedRules }) => [
    `${colours.bold(name.padEnd(16))}${lastSweep ? `swept ${ago(lastSweep)}, mode ${printable(mode ?? '')}` : 'has not swept yet'}`,
    ...(skippedRules.length > 0 ? [wrap(`SKIP_RULES turns off ${skippedRules.join(', ')}.`, ' '.repeat(16))] : []),
    ...[overdue && 'It has missed three sweeps. Check its PingSource and its Service.', failure]
      .filter((problem) => typeof problem === 'string')
      .map((problem) => colours.red(wrap(printable(problem), ' '.repeat(16)))),
  ]);
  const findings = results.flatMap((result) =>
    renderVerdict(result, `${result.rule} ${result.key} (${ago(result.since)})`),
  );
  const problem =
    functions.length + results.length > 0
      ? 'Something above needs attention.'
      : 'No function is deployed, so nothing is being checked.';
  const summary = healthy ? 'Nothing needs attention.' : problem;
  return [sweeps, findings, [summary]].flatMap((lines) => (lines.length > 0 ? [lines.join('\n')] : [])).join('\n\n');
}
