import {
  agentView,
  type FindSkill,
  isContractFile,
  parseSkill,
  type Problem,
  type SkillSource,
  type SourceFile,
  traitsOf,
} from '#contract';
import { digestOf } from '#contract/folder';
import { canonicalJson } from '#json';
import type { SkillVersion } from '#mesh-state';
import { type RequestOf, SkillbusError } from '#protocol';
import { sha256 } from '#service-kit';
import type { Publisher } from './publisher.js';

/** A valid skill that someone wants to publish. It has not yet been checked against the catalog. */
export interface Submission {
  version: SkillVersion;
  /** The files to publish with it, by hash. */
  contents: Map<string, Uint8Array>;
  warnings: Problem[];
}

interface ReadOptions {
  findSkill?: FindSkill;
  /** Code is stored only in a mesh where a reviewer will read it. */
  keepsCode?: boolean;
}

const FINGERPRINT_LENGTH = 16;

/** Parses the folder again, because the publisher's own check cannot be trusted. */
export function readSubmission(
  request: RequestOf<'publish'>,
  publisher: Publisher,
  { findSkill, keepsCode = false }: ReadOptions = {},
): Submission {
  const { source, commit, image, override } = request;
  const contents = new Map(source.files.flatMap(verifiedContent));
  const { contract, problems } = parseSkill(source, findSkill);
  if (!contract) throw refusalFor(problems.filter((problem) => problem.severity === 'error'));

  const { executable, editable } = traitsOf(contract);
  const files = executable ? [] : source.files;
  const unsent = files.find((file) => !contents.has(file.sha256));
  if (unsent) {
    const cause = `The files of an instruction skill are published with it, and ${unsent.path}`;
    throw SkillbusError.of('BAD_REQUEST', `${cause} has no base64 content.`);
  }
  const sources = editable ? contractFilesOf(source) : undefined;
  const listed = sources ?? files;
  const other_files = source.files
    .filter((file) => !listed.some(({ path }) => path === file.path))
    .map(({ path, sha256, base64 }) => {
      return { path, sha256, sent: base64 !== undefined && (keepsCode || isContractFile(path)) };
    });
  const kept = new Set(
    [...listed, ...other_files.filter(({ sent }) => sent)].map((file) => file.sha256),
  );
  return {
    version: {
      contract,
      digest: digestOf(source),
      fingerprint: sha256(canonicalJson(agentView(contract))).slice(0, FINGERPRINT_LENGTH),
      files: files.map(({ path, sha256 }) => ({ path, sha256 })),
      sources,
      other_files,
      published_at: new Date().toISOString(),
      published_by: publisher.caller,
      from_folder: publisher.folder !== undefined,
      by_admin: (contract.connection !== undefined && publisher.isAdmin === true) || undefined,
      commit,
      image,
      override,
    },
    contents: new Map([...contents].filter(([hash]) => kept.has(hash))),
    warnings: problems,
  };
}

function contractFilesOf({ files }: SkillSource): SkillVersion['sources'] {
  return files
    .filter(({ path, base64 }) => isContractFile(path) && base64 !== undefined)
    .map(({ path, sha256 }) => ({ path, sha256 }));
}

/** The digest is made from the hashes, so a false hash would let a version change unnoticed. */
function verifiedContent(file: SourceFile): [string, Uint8Array][] {
  if (file.base64 === undefined) return [];
  const content = Buffer.from(file.base64, 'base64');
  if (sha256(content) === file.sha256) return [[file.sha256, content]];
  throw SkillbusError.of('BAD_REQUEST', `The sha256 of ${file.path} is not that of its content.`);
}

function refusalFor(errors: Problem[]): SkillbusError {
  const details = errors.map(({ file, line, message }) => ({ path: `${file}:${line}`, message }));
  const listed = details.map(({ path, message }) => `\n  ${path}: ${message}`).join('');
  return SkillbusError.of('BAD_REQUEST', `The skill is not valid.${listed}`, { details });
}
