import type { WhatIfReport } from '../../shared/proposals/report/report.ts';
import { colours } from '../output/terminal.ts';
import { atMost, joinBlocks, textTable } from '../output/text.ts';
import { changeLines, labelled, paragraph } from '../pools/text.ts';
import { factsOf } from '../pools/words.ts';
import { groupRemarks, MOST_REMARKS, type ShownRemark, withLabel } from './remarks.ts';
import { forReading, HEADINGS, proposalHeadline, rowOf, SPARING, sentenceOf, sparingYaml } from './words.ts';

export function asText(report: WhatIfReport): string {
  const { pools, general } = groupRemarks(report);
  const blocks = [
    [colours.bold(paragraph(proposalHeadline(report)))],
    textTable(HEADINGS, report.pools.map(rowOf)),
    remarkLines(general),
    ...pools.map(({ pool, remarks }) => [
      colours.bold(paragraph(sentenceOf(pool))),
      ...factsOf(pool).flatMap(([label, text]) => (label === 'Order' ? labelled(label, text) : [])),
      ...changeLines(forReading(pool.changes)),
      ...remarkLines(remarks),
      ...(pool.sparingPolicy
        ? [labelled('Hint', SPARING), ...sparingYaml(pool).map((line) => `            ${line}`)]
        : []),
    ]),
  ];
  return joinBlocks(blocks);
}

function remarkLines(remarks: ShownRemark[]): string[] {
  return atMost(
    MOST_REMARKS,
    remarks.map((each) => labelled(...withLabel(each))),
  );
}
