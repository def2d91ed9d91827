import { useQuery } from '@tanstack/react-query';
import { Unplug } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { ConnectionInfo } from '#protocol';
import { request } from '../../api/operations.js';
import { Card, Empty, Facts, Loaded, Page, Sentence } from '../../ui/index.js';
import { skillPath } from '../paths.js';
import { Accounts } from './accounts.js';
import { useText } from './text.js';

export function ConnectionsPage(): ReactNode {
  const text = useText();
  const listed = useQuery({
    queryKey: ['connections.list'],
    queryFn: ({ signal }) => request('connections.list', {}, signal),
  });
  return (
    <Page title={text.title} lead={text.lead}>
      <Loaded query={listed}>
        {({ connections }) =>
          connections.length > 0 ? (
            connections.map((each) => <Connection key={each.name} info={each} />)
          ) : (
            <Empty icon={Unplug} title={text.none}>
              <Sentence>{text.noneHint}</Sentence>
            </Empty>
          )
        }
      </Loaded>
    </Page>
  );
}

function Connection({ info }: { info: ConnectionInfo }): ReactNode {
  const text = useText();
  const { name, hosts, scopes, domains, verified_only, redirect_uri, skills } = info;
  const openTo = domains.includes('*') ? text.allDomains : domains.join(', ') || text.deployedOnly;
  const links = skills.map((skill) => (
    <Link key={skill} to={skillPath(skill)}>
      {skill}
    </Link>
  ));
  return (
    <Card title={name}>
      <Facts
        facts={[
          [text.hosts, hosts.join(', ')],
          [text.scopes, scopes.join(', ')],
          [text.domains, openTo],
          [text.users, verified_only ? text.verifiedOnly : text.anyUsers],
          [text.redirectUri, redirect_uri],
          [text.skills, links.length > 0 && <span className="row">{links}</span>],
        ]}
      />
      <Accounts connection={name} />
    </Card>
  );
}
