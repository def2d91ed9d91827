import { LogOut } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link, NavLink, Outlet, ScrollRestoration } from 'react-router';
import type { KeyInfo } from '#protocol';
import { useTask, useMissedFailures } from '../api/actions.js';
import { may, signOut, useSession } from '../api/session.js';
import { language } from '../i18n/language.js';
import { useMeshText } from '../i18n/mesh-text.js';
import { ActionResult, Button, Loaded, Note, ErrorMessage } from '../ui/index.js';
import { VIEWS } from '../views/index.js';
import { Brand } from './brand.js';
import { Settings } from './settings.js';
import { SignIn } from './sign-in.js';
import { useText } from './text.js';

export function Shell(): ReactNode {
  const session = useSession();
  const person = session.data?.key;
  const [seen, setSeen] = useState<{ person?: KeyInfo; before?: KeyInfo }>({});
  if (person?.id !== seen.person?.id) setSeen({ person, before: seen.person });
  if (session.data === null) return <SignIn hasEnded={seen.before !== undefined} />;
  if (person)
    return <Frame key={person.id} person={person} isTakenOver={seen.before !== undefined} />;
  return (
    <main className="doorway">
      <Loaded query={session}>{() => null}</Loaded>
    </main>
  );
}

interface FrameProps {
  person: KeyInfo;
  /** Another tab has signed in over the session that this one had. */
  isTakenOver: boolean;
}

function Frame({ person, isTakenOver }: FrameProps): ReactNode {
  const meshText = useMeshText();
  const text = useText();
  const [isTold, setTold] = useState(false);
  const leaving = useTask(signOut);
  return (
    <div className="shell">
      <a className="skip" href="#content">
        {text.skip}
      </a>
      <header className="sidebar">
        <Link to="/" className="home">
          <Brand />
        </Link>
        <Menu person={person} />
        <div className="account">
          <div className="person">
            <strong>{person.caller.name}</strong>
            <span className="muted">{person.roles.map(meshText.role).join(', ')}</span>
          </div>
          <div className="row tight">
            <Settings />
            <Button
              kind="quiet"
              icon={LogOut}
              label={text.signOut}
              busy={leaving.isPending}
              onClick={() => leaving.run(undefined)}
            />
          </div>
        </div>
      </header>
      <main id="content" tabIndex={-1}>
        <ActionResult action={leaving} />
        {isTakenOver && !isTold && (
          <Note tone="warn" action={<Button onClick={() => setTold(true)}>{text.dismiss}</Button>}>
            {text.takenOver(person.caller.name)}
          </Note>
        )}
        <MissedFailures />
        <Outlet />
      </main>
      <ScrollRestoration getKey={({ pathname }) => pathname} />
    </div>
  );
}

function Menu({ person }: { person: KeyInfo }): ReactNode {
  const chosen = language.use();
  const items = VIEWS.flatMap(({ menu, needs }) => (menu && may(person, needs) ? [menu] : []));
  return (
    <nav aria-label={useText().navigation}>
      {items.map(({ to, label, icon: Icon, Extra }) => (
        <NavLink key={to} to={to}>
          <Icon />
          {label[chosen]}
          {Extra && <Extra />}
        </NavLink>
      ))}
    </nav>
  );
}

function MissedFailures(): ReactNode {
  const text = useText();
  return useMissedFailures().map(({ id, error, dismiss }) => (
    <Note key={id} tone="bad" action={<Button onClick={dismiss}>{text.dismiss}</Button>}>
      {text.missed} <ErrorMessage error={error} />
    </Note>
  ));
}
