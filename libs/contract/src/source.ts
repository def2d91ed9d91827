/** A skill folder as it travels to the registry, which parses it again and trusts nothing else. */
export interface SkillSource {
  /** The name to use when the front matter gives none. */
  folder: string;
  files: SourceFile[];
}

export interface SourceFile {
  /** Relative to the folder, with forward slashes. */
  path: string;
  sha256: string;
  /** Present for SKILL.md, its sidecars, and the files of a skill that has only instructions. */
  base64?: string;
}
