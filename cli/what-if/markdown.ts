import type { WhatIfReport } from '../../shared/pools/proposal/report.ts';
import { atMost } from '../output/blocks.ts';
import { folded, item, markdownTable, markdownText } from '../output/markdown.ts';
import { changeTable } from '../pools/markdown.ts';
import { factsOf } from '../pools/words.ts';
import { groupRemarks, MOST_REMARKS, type ShownRemark, withLabel } from './remarks.ts';
import { forReading, HEADINGS, proposalHeadline, rowOf, SPARING, sentenceOf, sparingYaml } from './words.ts';

/** GitHub refuses a comment of more than 65,536 characters. */
const MOST_CHARACTERS = 65_000;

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
  const blocks = [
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
  ].filter(Boolean);
  const count =
    blocks.findLastIndex((_, index) => blocks.slice(0, index + 1).join('\n\n').length <= MOST_CHARACTERS) + 1;
  const rest =
    count < blocks.length
      ? ['The rest of the answer is too long for a comment. To see all of it, run `poolwarden what-if` with `-o json`.']
      : [];
  return [...blocks.slice(0, count), ...rest].join('\n\n');
}
