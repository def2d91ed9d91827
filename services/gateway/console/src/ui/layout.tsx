import { ChevronLeft } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, NavLink } from 'react-router';
import { useText } from './text.js';

interface PageProps {
  title: string;
  lead?: ReactNode;
  badges?: ReactNode;
  actions?: ReactNode;
  back?: { to: string; label: string };
  children?: ReactNode;
}

export function Page({ title, lead, badges, actions, back, children }: PageProps): ReactNode {
  return (
    <div className="page stack">
      <title>{`${title} · Skillbus`}</title>
      <div className="page-head">
        <div>
          {back && (
            <Link className="back" to={back.to}>
              <ChevronLeft />
              {back.label}
            </Link>
          )}
          <div className="row">
            <h1>{title}</h1>
            {badges && <span className="row">{badges}</span>}
          </div>
          {lead && <p className="muted">{lead}</p>}
        </div>
        {actions && <div className="row">{actions}</div>}
      </div>
      {children}
    </div>
  );
}

interface CardProps {
  title?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Card({ title, actions, children }: CardProps): ReactNode {
  return (
    <section className="card stack">
      {title && (
        <div className="row between">
          <h2>{title}</h2>
          {actions && <div className="row">{actions}</div>}
        </div>
      )}
      {children}
    </section>
  );
}

export function Tabs({ tabs }: { tabs: { to: string; label: string }[] }): ReactNode {
  return (
    <nav className="tabs" aria-label={useText().sections}>
      {tabs.map(({ to, label }) => (
        <NavLink key={to} to={to} end>
          {label}
        </NavLink>
      ))}
    </nav>
  );
}

interface TableProps {
  label: string;
  /** A heading in an object is that of a column of numbers, whose cells have the class `number`. */
  columns: (string | { number: string })[];
  /** The rows. */
  children: ReactNode;
}

export function Table({ label, columns, children }: TableProps): ReactNode {
  return (
    <div className="table" role="group" aria-label={label} tabIndex={0}>
      <table aria-label={label}>
        <thead>
          <tr>
            {columns.map((column, index) =>
              typeof column === 'string' ? (
                <th key={index}>{column}</th>
              ) : (
                <th key={index} className="number">
                  {column.number}
                </th>
              ),
            )}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}

/** Names and values. Those without a value are left out. */
export function Facts({ facts }: { facts: [name: string, value: ReactNode][] }): ReactNode {
  const known = facts.filter(([, value]) => value === 0 || Boolean(value));
  return (
    <dl className="facts">
      {known.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

export function Stat({ label, value }: { label: string; value: ReactNode }): ReactNode {
  return (
    <dl className="stat">
      <dt>{label}</dt>
      <dd>{value}</dd>
    </dl>
  );
}
