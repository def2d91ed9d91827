import { useOutletContext } from 'react-router';
import type { Inspection } from '#protocol';

/** The skill whose page this tab is on. */
export function useSkill(): Inspection {
  return useOutletContext<Inspection>();
}
