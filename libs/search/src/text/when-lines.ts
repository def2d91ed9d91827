import { sentencesOf } from './words.js';

/** Sentences that say when a skill is the right one, and when it is not. */
export interface Guidance {
  wanted: string[];
  forbidden: string[];
}

const HEADING = /^(#{1,6})\s(.*)/;
const FENCE = /^\s*(```|~~~)/;
const LIST_MARK = /^\s*([-*+]|\d+[.)])\s+/;
const WHEN_HEADING =
  /^\W*(when\W*$|when (not )?to (not )?(use|call|invoke|apply)|when not\W*$|((do not|don't) )?use (this |it )?(skill )?when)|何时|时机|[适使]用场景|不适用|触发条件/i;
const NEGATIVE_HEADING = /\b(not|don't|never)\b|不|勿|禁/i;

/** Plain wherever it stands. "The customer does not know the number" forbids nothing. */
const PROHIBITION =
  /\b(do not|don't|never|(must|should) not( be)?|not to be) (use|call|invoke)(d|ed)?\b|^not (meant |intended |suitable )?for\b|不适用于|(不要|不能|不可|不得|不应|请勿|禁止|不)(用于|用来)/i;
/** Forbids only under a When heading: a description may well read "Never miss a parcel". */
const PROHIBITING_START = /^\W{0,8}?(do not|don't|never|avoid|not)\b|不要|不得|请勿|禁止|不适用/i;

export function guidanceInDescription(description: string): Guidance {
  const guidance: Guidance = { wanted: [], forbidden: [] };
  for (const sentence of sentencesOf(plain(description))) {
    guidance[PROHIBITION.test(sentence) ? 'forbidden' : 'wanted'].push(sentence);
  }
  return guidance;
}

export function guidanceInBody(markdown: string): Guidance {
  const guidance: Guidance = { wanted: [], forbidden: [] };
  for (const { isNegative, lines } of whenSections(plain(markdown))) {
    // A line such as "Do not use it for:" speaks for the list below it.
    let listForbids = isNegative;
    for (const line of lines) {
      const isItem = LIST_MARK.test(line);
      const sentences = sentencesOf(line.replace(LIST_MARK, ''));
      if (!isItem && /[:：]$/.test(line)) {
        listForbids = isNegative || forbids(sentences.pop() ?? '');
      }
      for (const sentence of sentences) {
        const isForbidden = (isItem ? listForbids : isNegative) || forbids(sentence);
        guidance[isForbidden ? 'forbidden' : 'wanted'].push(sentence);
      }
    }
  }
  return guidance;
}

/** What a line forbids, without the words that forbid it. */
export function withoutProhibition(line: string): string {
  return line.replace(PROHIBITION, ' ');
}

function forbids(sentence: string): boolean {
  return PROHIBITION.test(sentence) || PROHIBITING_START.test(sentence);
}

function plain(markdown: string): string {
  return markdown.replaceAll('**', '').replaceAll('’', "'");
}

interface Section {
  isNegative: boolean;
  /** Each paragraph and each list item is one, however it was wrapped. */
  lines: string[];
}

function whenSections(markdown: string): Section[] {
  const sections: Section[] = [];
  let open: { level: number; isNegative: boolean } | undefined;
  let [inCode, continues] = [false, false];
  for (const line of markdown.split('\n').map((each) => each.trim())) {
    if (FENCE.test(line)) inCode = !inCode;
    if (inCode || FENCE.test(line)) continue;

    const [, marks, title = ''] = HEADING.exec(line) ?? [];
    const lines = sections.at(-1)?.lines ?? [];
    if (marks) {
      const isNegative = NEGATIVE_HEADING.test(title);
      if (open && marks.length <= open.level) open = undefined;
      if (!open && WHEN_HEADING.test(title)) open = { level: marks.length, isNegative };
      if (open) sections.push({ isNegative: open.isNegative || isNegative, lines: [] });
    } else if (open && line) {
      const isWrapped = continues && !LIST_MARK.test(line);
      lines.push(isWrapped ? `${lines.pop() ?? ''} ${line}` : line);
    }
    continues = !marks && line !== '' && !/[.!?:。！？：]$/.test(line);
  }
  return sections;
}
