import { Pencil } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useText } from './text.js';

export function EditLink({ name, version }: { name: string; version?: string }): ReactNode {
  const search = version && new URLSearchParams({ version }).toString();
  return (
    <Link className="button" to={{ pathname: `/editor/${name}`, search }}>
      <Pencil />
      {useText().editShort}
    </Link>
  );
}
