import type { FleetFigures, MeshStatus } from '#protocol';

/** The worst first. */
export const HEALTHS = ['failing', 'degraded', 'healthy', 'idle', 'disabled', 'unknown'] as const;

export type Health = (typeof HEALTHS)[number];

export interface Diagnosis {
  health: Health;
  cause?: 'executor' | 'breaker' | 'failures' | 'fallbacks';
}

const FAILING_BELOW_PERCENT = 95;
const DEGRADED_BELOW_PERCENT = 99.5;
const DEGRADED_FROM_FALLBACK_PERCENT = 1;

interface Patient extends Partial<FleetFigures> {
  name: string;
  domain: string;
  version?: string;
  disabled?: boolean;
  needs_executor?: boolean;
}

/** What is wrong just now comes before the period's figures, which are slow to show an outage. */
export function diagnose(skill: Patient, mesh?: MeshStatus): Diagnosis {
  const { calls, success_percent = 100, fallback_percent = 0 } = skill;
  if (skill.disabled) return { health: 'disabled' };

  const executor = mesh?.domains.find(({ domain }) => domain === skill.domain)?.executor;
  if (skill.needs_executor && executor && executor !== 'answering') {
    return { health: 'failing', cause: 'executor' };
  }
  const open =
    mesh?.routers
      .flatMap((router) => router.open_breakers)
      .filter((breaker) => breaker.skill === skill.name) ?? [];
  if (open.some(({ version }) => version === skill.version))
    return { health: 'failing', cause: 'breaker' };

  if (success_percent < FAILING_BELOW_PERCENT) return { health: 'failing', cause: 'failures' };
  if (success_percent < DEGRADED_BELOW_PERCENT) return { health: 'degraded', cause: 'failures' };
  if (fallback_percent >= DEGRADED_FROM_FALLBACK_PERCENT)
    return { health: 'degraded', cause: 'fallbacks' };
  if (open.length > 0) return { health: 'degraded', cause: 'breaker' };
  if (calls === undefined) return { health: 'unknown' };
  if (calls === 0) return { health: 'idle' };
  // Calls that were all refused, or held for approval, say nothing of the skill.
  return { health: skill.success_percent === undefined ? 'unknown' : 'healthy' };
}
