import { type ReactNode, useState } from 'react';
import { Card, Code, Segments, Sentence } from '../../ui/index.js';
import { type Call, SNIPPETS } from './snippets.js';
import { useText } from './text.js';

type Language = keyof typeof SNIPPETS;

const LANGUAGES = { curl: 'curl', nats: 'nats', TypeScript: 'TypeScript' };

export function SnippetCard({ call }: { call: Call }): ReactNode {
  const text = useText();
  const [language, setLanguage] = useState<Language>('curl');
  return (
    <Card
      title={text.copyAs}
      actions={
        <Segments<Language>
          label={text.language}
          options={LANGUAGES}
          value={language}
          onChange={setLanguage}
        />
      }
    >
      <p className="muted">
        <Sentence>{language === 'nats' ? text.setKeyAndUrl : text.setKey}</Sentence>{' '}
        {call.approvers.map((approver) => text.approving[approver]).join(' ')}
      </p>
      <Code label={language}>{SNIPPETS[language](call)}</Code>
    </Card>
  );
}
