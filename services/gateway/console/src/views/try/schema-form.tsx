import type { ReactNode } from 'react';
import type { Violation } from '#contract';
import type { Shape } from '#protocol';
import { Field } from '../../ui/index.js';
import { plain, typeOf } from '../skill/shape-table.js';
import { controlOf, type Draft, pointerTo, readJson } from './draft.js';
import { useText } from './text.js';

interface FormState {
  draft: Draft;
  violations: Violation[];
  onChange: (draft: Draft) => void;
}

export function SchemaForm({ shape, ...form }: FormState & { shape: Shape }): ReactNode {
  return <Controls shape={shape} pointer="" form={form} />;
}

interface PartProps {
  shape: Shape;
  pointer: string;
  form: FormState;
}

function Controls({ shape, pointer, form }: PartProps): ReactNode {
  const text = useText();
  return shape.fields.map((field) => {
    const part = { shape: field, pointer: pointerTo(pointer, field.name), form };
    const label = (
      <>
        {field.name}{' '}
        <small className="muted">
          {[typeOf(field), ...(field.required ? [] : [text.optional])].join(' · ')}
        </small>
      </>
    );
    if (controlOf(field) !== 'group') return <Control key={field.name} label={label} {...part} />;
    return (
      <fieldset key={field.name} className="group stack">
        <legend>{label}</legend>
        <Controls {...part} />
      </fieldset>
    );
  });
}

function Control({ label, shape, pointer, form }: PartProps & { label: ReactNode }): ReactNode {
  const text = useText();
  const control = controlOf(shape);
  const value = form.draft[pointer] ?? '';
  const bound = {
    value,
    onChange: ({ target }: { target: { value: string } }) =>
      form.onChange({ ...form.draft, [pointer]: target.value }),
  };
  const usual = shape.rules.default === undefined ? undefined : plain(shape.rules.default);
  const violation = form.violations.find(({ path }) => `${path}/`.startsWith(`${pointer}/`));
  const isUnreadable = control === 'json' && value !== '' && readJson(value) === undefined;
  const field = {
    label,
    hint: shape.description,
    problem: isUnreadable ? text.notJson : violation?.message,
  };

  if (control === 'choice') {
    return (
      <Field {...field}>
        <select {...bound}>
          <option value="">{usual ? `${text.unset} (${usual})` : text.unset}</option>
          {(shape.values ?? [true, false]).map((option, index) => (
            <option key={index} value={JSON.stringify(option)}>
              {plain(option)}
            </option>
          ))}
        </select>
      </Field>
    );
  }
  // An input would drop the line breaks of an example.
  if (control === 'json' || value.includes('\n')) {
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
