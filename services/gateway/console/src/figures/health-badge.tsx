import {
  CircleCheck,
  CircleDashed,
  CircleQuestionMark,
  type LucideIcon,
  OctagonX,
  PowerOff,
  TriangleAlert,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { Badge, type Tone } from '../ui/index.js';
import type { Diagnosis, Health } from './health.js';
import { useText } from './text.js';

/** Each has a shape and a word of its own, as not everyone can tell the colours apart. */
export const HEALTH_LOOKS: Record<Health, { tone: Tone; icon: LucideIcon }> = {
  failing: { tone: 'bad', icon: OctagonX },
  degraded: { tone: 'warn', icon: TriangleAlert },
  healthy: { tone: 'good', icon: CircleCheck },
  idle: { tone: 'neutral', icon: CircleDashed },
  disabled: { tone: 'neutral', icon: PowerOff },
  unknown: { tone: 'neutral', icon: CircleQuestionMark },
};

export function HealthBadge({ health }: Diagnosis): ReactNode {
  return <Badge {...HEALTH_LOOKS[health]}>{useText().health[health]}</Badge>;
}
