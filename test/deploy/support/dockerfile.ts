import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../../support/index.js';

export interface Instruction {
  keyword: string;
  text: string;
}

/** The instructions of each stage, from its FROM on. */
export function stagesOf(file: string): Instruction[][] {
  const source = readFileSync(join(ROOT, file), 'utf8').replaceAll('\\\n', '');
  const stages: Instruction[][] = [];
  for (const [, keyword = '', text = ''] of source.matchAll(/^([A-Z]+) (.*)$/gm)) {
    if (keyword === 'FROM') stages.push([]);
    stages.at(-1)?.push({ keyword, text });
  }
  return stages;
}

export function textsOf(stage: Instruction[], keyword: string): string[] {
  return stage.filter((each) => each.keyword === keyword).map(({ text }) => text);
}
