import type { Catalog } from '#catalog';
import { SkillbusError } from '#protocol';

/** Callers are sent to a replacement, so it must be live. Another line of the same skill will do. */
export function requireReplacement(
  catalog: Catalog,
  replacement: string,
  leaving: { name: string; majors: number[] },
): void {
  const isLive = Object.entries(catalog.release(replacement)?.lines ?? {}).some(([major, line]) => {
    const isLeaving = replacement === leaving.name && leaving.majors.includes(Number(major));
    return line.live !== undefined && !isLeaving;
  });
  if (isLive) return;
  throw SkillbusError.of(
    'NOT_FOUND',
    `The replacement ${replacement} has no live version that callers could move to. Publish it first.`,
  );
}
