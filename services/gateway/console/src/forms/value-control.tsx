import type { ReactNode } from 'react';
import { displayText } from '#json';
import { readJson } from '../api/exact-json.js';
import { useMeshText } from '../i18n/mesh-text.js';
import { Field } from '../ui/index.js';
import { controlOf, onlyValueOf } from './controls.js';
import { FileControl } from './file-control.js';
import { PartLabel, type PartProps } from './part.js';
import { useText } from './text.js';

/** The control of a part that has no controls within it. */
export function ValueControl(part: PartProps): ReactNode {
  const { shape, required, pointer, draft, violations, onChange } = part;
  const text = useText();
  const meshText = useMeshText();
  const control = controlOf(shape);
  if (control.kind === 'file') return <FileControl {...part} />;
  const value = draft.text ?? '';
  const bound = {
    value,
    onChange: ({ target }: { target: { value: string } }) => onChange({ text: target.value }),
  };
  const usual = shape.rules.default === undefined ? undefined : displayText(shape.rules.default);
  const violation = violations.find(({ path }) => `${path}/`.startsWith(`${pointer}/`));
  const isUnreadable = control.kind === 'json' && value !== '' && readJson(value) === undefined;
  const field = {
    label: <PartLabel {...part} />,
    hint: shape.description,
    problem: isUnreadable ? text.notJson : violation && meshText.violation(violation),
  };

  if (control.kind === 'choice') {
    const isFixed = required && onlyValueOf(shape) !== undefined;
    const empty = required ? text.choose : text.unset;
    return (
      <Field {...field}>
        <select {...bound}>
          {!isFixed && <option value="">{usual ? `${empty} (${usual})` : empty}</option>}
          {control.values.map((option, index) => (
            <option key={index} value={JSON.stringify(option)}>
              {displayText(option)}
            </option>
          ))}
        </select>
      </Field>
    );
  }
  // An input would drop the line breaks of an example.
  if (control.kind === 'json' || value.includes('\n')) {
    return (
      <Field {...field}>
        <textarea
          {...bound}
          className="mono"
          rows={3}
          spellCheck={false}
          placeholder={usual ?? text.asJson}
        />
      </Field>
    );
  }
  return (
    <Field {...field}>
      <input
        {...bound}
        // A browser may send what it checks to its maker.
        spellCheck={!shape.rules.sensitive}
        autoComplete="off"
        placeholder={usual}
      />
    </Field>
  );
}
