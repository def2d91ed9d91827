import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { SkillLink } from '#protocol';
import { HealthBadge } from '../../figures/health-badge.js';
import { diagnose } from '../../figures/health.js';
import { usePeriod } from '../../figures/period.js';
import { useFleet, useMeshStatus } from '../../figures/queries.js';
import { skillPath } from '../paths.js';
import { useText } from './text.js';

interface MapProps {
  name: string;
  uses: SkillLink[];
  usedBy: SkillLink[];
}

/** Calls flow from left to right. Each neighbour shows its health, and leads to its own map. */
export function DependencyMap({ name, uses, usedBy }: MapProps): ReactNode {
  const text = useText();
  if (uses.length + usedBy.length === 0) return <p className="muted">{text.noLinks}</p>;
  return (
    <div className="map">
      {usedBy.length > 0 && <Neighbours side="before" label={text.usedBy} links={usedBy} />}
      <strong className="node centre">{name}</strong>
      {uses.length > 0 && <Neighbours side="after" label={text.uses} links={uses} />}
    </div>
  );
}

interface NeighboursProps {
  side: 'before' | 'after';
  label: string;
  links: SkillLink[];
}

function Neighbours({ side, label, links }: NeighboursProps): ReactNode {
  const text = useText();
  const fleet = useFleet(usePeriod()).data;
  const mesh = useMeshStatus();
  return (
    <div className={`side ${side}`}>
      <h3>{label}</h3>
      <ul aria-label={label}>
        {links.map(({ name, via }) => {
          const known = fleet?.find((skill) => skill.name === name);
          return (
            <li key={name}>
              <Link className="node" to={skillPath(name)}>
                <span>
                  <strong>{name}</strong> <small className="muted">{text.via[via]}</small>
                </span>
                {known && <HealthBadge {...diagnose(known, mesh)} />}
              </Link>
            </li>
          );
        })}
      </ul>
    </div>
  );
}
