import type { ReactNode } from 'react';
import { useOperation } from '../../api/operations.js';
import { Card, Loaded, Page } from '../../ui/index.js';

export function FleetPage(): ReactNode {
  const list = useOperation('list', {});
  return (
    <Page title="Skills">
      <Loaded query={list}>
        {({ skills }) =>
          skills.map(({ name, description }) => (
            <Card key={name} title={name}>
              {description}
            </Card>
          ))
        }
      </Loaded>
    </Page>
  );
}
