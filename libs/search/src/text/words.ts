import { LRUCache } from 'lru-cache';
import { stem } from 'porter2';
import { FILLERS, HINTS } from './common-words.js';

export interface Word {
  /** In lower case, without accents. */
  text: string;
  stem: string;
  kind: 'subject' | 'hint' | 'filler';
  /** Chinese has no spaces, so each pair of neighbouring characters stands for a word. */
  isHan: boolean;
}

const KNOWN_LETTERS = 40_000;
const HAN = /^\p{sc=Han}/u;
const RUN = /\p{sc=Han}+|\p{N}+|[^\P{L}\p{sc=Han}](?:[^\P{L}\p{sc=Han}]|\p{M})*/gu;
const CAMEL_HUMP = /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/gu;
const ACCENT = /[\u0300-\u036f]/g;
const SENTENCE_END = /(?<=[.!?;])\s+|(?<=[。！？；])|\n/;

/** Most words come again and again. Sharing them saves both stemming and memory. */
const known = new LRUCache<string, Word[]>({
  maxSize: KNOWN_LETTERS,
  sizeCalculation: (_, run) => run.length,
  memoMethod: (run) => (HAN.test(run) ? hanWords(run) : [spacedWord(run)]),
});

export function wordsOf(text: string): Word[] {
  return runsOf(text).flatMap((run) => known.memo(run));
}

export function subjectsOf(text: string): Set<string> {
  const subjects = wordsOf(text).filter(({ kind }) => kind === 'subject');
  return new Set(subjects.map((word) => word.stem));
}

/** One phrase includes another if it has the same words in a row, whatever their endings. */
export function phraseOf(text: string): string {
  const units = runsOf(text).flatMap((run) => (HAN.test(run) ? Array.from(run) : stem(run)));
  return ` ${units.join(' ')} `;
}

export function sentencesOf(text: string): string[] {
  return text
    .split(SENTENCE_END)
    .map((sentence) => sentence.trim())
    .filter(Boolean);
}

function runsOf(text: string): string[] {
  const plain = text.normalize('NFKD').replace(ACCENT, '');
  return plain.replace(CAMEL_HUMP, ' ').toLowerCase().match(RUN) ?? [];
}

function spacedWord(text: string): Word {
  const isHint = HINTS.has(text) || /^\d/.test(text);
  const kind = FILLERS.has(text) ? 'filler' : isHint ? 'hint' : 'subject';
  return { text, stem: stem(text), kind, isHan: false };
}

function hanWords(run: string): Word[] {
  const characters = Array.from(run);
  return Array.from({ length: Math.max(1, characters.length - 1) }, (_, start) => {
    const pair = characters.slice(start, start + 2);
    const text = pair.join('');
    const kind = pair.every((character) => FILLERS.has(character)) ? 'filler' : 'subject';
    return { text, stem: text, kind, isHan: true };
  });
}
