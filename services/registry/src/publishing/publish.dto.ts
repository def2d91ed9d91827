import { IsBoolean, IsNotEmpty, IsOptional } from 'class-validator';
import type { SkillSource } from '#contract';
import { isJsonObject, type Json } from '#json';
import type { PublishRequest } from '#protocol';
import { IsText, Satisfies } from '#runtime';

export class PublishDto implements PublishRequest {
  @Satisfies(isSkillSource, 'source must be {folder, files: [{path, sha256, base64}]}')
  source!: SkillSource;

  @IsBoolean()
  staged = false;

  @IsBoolean()
  dry_run = false;

  @IsOptional()
  @IsNotEmpty()
  @IsText(500)
  override?: string;

  @IsOptional()
  @IsText()
  commit?: string;

  @IsOptional()
  @IsText(512)
  image?: string;
}

function isSkillSource(source: unknown): boolean {
  if (!isJsonObject(source) || typeof source.folder !== 'string') return false;
  return Array.isArray(source.files) && source.files.every(isSourceFile);
}

function isSourceFile(file: Json): boolean {
  if (!isJsonObject(file) || typeof file.path !== 'string') return false;
  const hasHash = typeof file.sha256 === 'string' && /^[0-9a-f]{64}$/.test(file.sha256);
  return hasHash && ['string', 'undefined'].includes(typeof file.base64);
}
