import { hash } from 'node:crypto';
import type { SkillSource } from '#contract';

/** A skill folder that has these texts, by their paths. */
export function sourceOf(folder: string, files: Record<string, string>): SkillSource {
  return {
    folder,
    files: Object.entries(files).map(([path, text]) => ({
      path,
      sha256: hash('sha256', text),
      base64: Buffer.from(text).toString('base64'),
    })),
  };
}
