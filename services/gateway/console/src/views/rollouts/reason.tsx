import type { ReactNode } from 'react';
import { Field } from '../../ui/index.js';
import { useText } from './text.js';

export function Reason({
  value,
  onChange,
}: {
  value: string;
  onChange: (value: string) => void;
}): ReactNode {
  const text = useText();
  return (
    <Field label={text.reason} hint={text.reasonHint}>
      <input maxLength={500} value={value} onChange={({ target }) => onChange(target.value)} />
    </Field>
  );
}
