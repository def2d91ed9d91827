import type { Implementation } from '../contract.js';
import { quote } from '../messages.js';
import { misspellingOf } from '../nearest-names.js';
import type { Problems } from '../reading/entry.js';
import type { SkillSource, SourceFile } from '../source.js';

const MEBIBYTE = 1024 * 1024;

/** In base64 and with the contract beside it, a publication within these fits in 8 MiB. */
export const SOURCE_LIMITS = {
  files: 1000,
  pathBytes: 256,
  fileBytes: MEBIBYTE,
  totalBytes: 4 * MEBIBYTE,
};

export const SIDECARS = { input_schema: 'schema.json', examples: 'examples.json' };

type CodeImplementation = Extract<Implementation, { entry: string }>;

export const HANDLERS: CodeImplementation[] = [
  { kind: 'javascript', entry: 'handler.ts' },
  { kind: 'javascript', entry: 'handler.js' },
  { kind: 'javascript', entry: 'handler.mjs' },
  { kind: 'python', entry: 'run.py' },
];

const BASE64 = /^[A-Za-z0-9+/]*={0,2}$/;
const utf8 = new TextDecoder('utf-8', { fatal: true });

export function isSkillFile(path: string): boolean {
  return path.toLowerCase() === 'skill.md';
}

export function isHandlerFile(path: string): boolean {
  return HANDLERS.some(({ entry }) => entry === path);
}

/** The handler's name that a file beside SKILL.md looks like an attempt at. */
export function intendedHandler(path: string): string | undefined {
  const [, stem = '', language] =
    /^([^/.]+)\.[cm]?(js|ts|py)x?(?:\.txt)?$/.exec(path.toLowerCase()) ?? [];
  if (stem !== 'run' && misspellingOf(stem, ['handler']) === undefined) return undefined;
  return language === 'py' ? 'run.py' : `handler.${language}`;
}

/** The files that the contract is read from. */
export function isContractFile(path: string): boolean {
  return isSkillFile(path) || Object.values(SIDECARS).includes(path);
}

export function checkFiles({ files }: SkillSource, main: string, problems: Problems): void {
  if (files.length > SOURCE_LIMITS.files) {
    const message = `The skill has over ${SOURCE_LIMITS.files} files. Move out those it does not need.`;
    problems.error(main, 1, message);
    return;
  }
  const seen = new Set<string>();
  for (const file of files) {
    const identity = isSkillFile(file.path) ? 'SKILL.md' : file.path;
    if (!isSafePath(file.path)) {
      const message = `The path ${quote(file.path)} is not safe. Use a relative path of at most ${SOURCE_LIMITS.pathBytes} bytes, without "..", backslashes or control characters.`;
      problems.error(main, 1, message);
    } else {
      const fault = seen.has(identity) ? 'is there twice. Keep one.' : contentFault(file);
      if (fault) problems.error(file.path, 1, `${file.path} ${fault}`);
    }
    seen.add(identity);
  }
  if (files.reduce((total, file) => total + sizeOf(file), 0) > SOURCE_LIMITS.totalBytes) {
    problems.error(main, 1, 'The published files come to over 4 MiB. Move the largest out.');
  }
}

/** The file's text with LF line ends. Undefined when it cannot be read, which is reported. */
export function decodeText(file: SourceFile, problems: Problems): string | undefined {
  if (contentFault(file)) return undefined;
  if (file.base64 === undefined) {
    problems.error(file.path, 1, `${file.path} was sent without its content. Send it in base64.`);
    return undefined;
  }
  const binary = atob(file.base64);
  const bytes = new Uint8Array(binary.length).map((_, index) => binary.charCodeAt(index));
  try {
    if (bytes.includes(0)) throw new TypeError('Text has no NUL bytes.');
    return utf8.decode(bytes).replace(/\r\n?/g, '\n');
  } catch {
    problems.error(file.path, 1, `${file.path} is not UTF-8 text. Save it as UTF-8.`);
    return undefined;
  }
}

function contentFault(file: SourceFile): string | undefined {
  if (sizeOf(file) > SOURCE_LIMITS.fileBytes) return 'is over 1 MiB. Shorten or split it.';
  if (!/^[0-9a-f]{64}$/.test(file.sha256)) return 'has no valid hash. Send its SHA-256 in hex.';
  const { base64 = '' } = file;
  if (base64.length % 4 !== 0 || !BASE64.test(base64)) return 'is not in base64. Encode it again.';
  return undefined;
}

function sizeOf({ base64 = '' }: SourceFile): number {
  const padding = base64.slice(-2).replace(/[^=]/g, '').length;
  return (base64.length / 4) * 3 - padding;
}

function isSafePath(path: string): boolean {
  if (new TextEncoder().encode(path).length > SOURCE_LIMITS.pathBytes) return false;
  if (/[\\\p{Cc}]|^[A-Za-z]:/u.test(path)) return false;
  return path.split('/').every((step) => !['', '.', '..'].includes(step));
}
