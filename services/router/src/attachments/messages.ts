import { shorten } from '#contract';
import { SkillbusError } from '#protocol';

/** The same words for one that belongs to someone else, so that nobody can probe for ids. */
export const NOT_AN_ATTACHMENT =
  'is not an attachment of this caller and end user. It may have expired or been deleted';

export function noSuchAttachment(id: string): SkillbusError {
  return SkillbusError.of(
    'NOT_FOUND',
    `${JSON.stringify(shorten(id, 64))} ${NOT_AN_ATTACHMENT}. Name the same user as its upload did.`,
  );
}
