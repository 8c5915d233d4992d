import type { WhatIfReport } from '../../shared/proposals/report/report.ts';
import { asComment, folded, item, markdownTable, markdownText } from '../output/markdown.ts';
import { atMost } from '../output/text.ts';
import { changeTable } from '../pools/markdown.ts';
import { factsOf } from '../pools/words.ts';
import { groupRemarks, MOST_REMARKS, type ShownRemark, withLabel } from './remarks.ts';
import { forReading, HEADINGS, proposalHeadline, rowOf, SPARING, sentenceOf, sparingYaml } from './words.ts';

/** A pull request comment. What blocks the change is never folded away. */
export function asMarkdown(report: WhatIfReport): string {
  const { pools, general } = groupRemarks(report);
  const list = (remarks: [string, string][]): string =>
    atMost(
      MOST_REMARKS,
      remarks.map(([label, text]) => item(label, text)),
    ).join('\n');
  const isUrgent = ({ severity }: ShownRemark): boolean => severity !== 'note';
  const urgent = pools.flatMap(({ pool, remarks }) =>
    remarks
      .filter(isUrgent)
      .map(({ severity, message }) => ({ severity, message: `In pool ${pool.name}: ${message}` })),
  );
  return asComment([
    `**${markdownText(proposalHeadline(report))}**`,
    markdownTable(HEADINGS, report.pools.map(rowOf)),
    list([...urgent, ...general].map(withLabel)),
    ...pools.map(({ pool, remarks }) =>
      folded(pool.name, [
        markdownText(sentenceOf(pool)),
        list([
          ...factsOf(pool).filter(([label]) => label === 'Order'),
          ...remarks.filter((remark) => !isUrgent(remark)).map(withLabel),
        ]),
        changeTable(forReading(pool.changes)),
        // Each line is indented and has no line break in it, so no name can close the fence.
        ...(pool.sparingPolicy ? [SPARING, ['```yaml', ...sparingYaml(pool), '```'].join('\n')] : []),
      ]),
    ),
  ]);
}
