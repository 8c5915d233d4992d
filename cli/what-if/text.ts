import type { WhatIfReport } from '../../shared/proposals/report/report.ts';
import { printable } from '../../shared/text.ts';
import { colours } from '../output/terminal.ts';
import { atMost, joinBlocks } from '../output/text.ts';
import { changeLines, labelled, paragraph } from '../pools/text.ts';
import { factsOf } from '../pools/words.ts';
import { groupRemarks, MOST_REMARKS, type ShownRemark, withLabel } from './remarks.ts';
import { forReading, HEADINGS, proposalHeadline, rowOf, SPARING, sentenceOf, sparingYaml } from './words.ts';

export function asText(report: WhatIfReport): string {
  const { pools, general } = groupRemarks(report);
  const blocks = [
    [colours.bold(paragraph(proposalHeadline(report)))],
    table(report.pools.map(rowOf)),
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

function table(rows: string[][]): string[] {
  const cells = [HEADINGS.map((heading) => heading.toUpperCase()), ...rows].map((row) => row.map(printable));
  const widths = HEADINGS.map((_, column) => Math.max(...cells.map((row) => row[column]?.length ?? 0)) + 2);
  return cells
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join('')
        .trimEnd(),
    )
    .map((line, index) => (index === 0 ? colours.bold(line) : line));
}
