import { cloneElement, type ComponentProps, type ReactElement, type ReactNode, useId } from 'react';

interface FieldProps {
  label: ReactNode;
  hint?: ReactNode;
  problem?: string;
  /** One input, select or textarea. */
  children: ReactElement<ComponentProps<'input'>>;
}

export function Field({ label, hint, problem, children }: FieldProps): ReactNode {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {cloneElement(children, { id, 'aria-describedby': `${id}-notes`, 'aria-invalid': !!problem })}
      <div id={`${id}-notes`}>
        {problem && <p className="problem">{problem}</p>}
        {hint && <p className="muted">{hint}</p>}
      </div>
    </div>
  );
}

interface SegmentsProps<Value> {
  label: string;
  options: Record<Value & string, string>;
  value: Value;
  onChange: (value: Value) => void;
}

/** A choice among a few, all in view. */
export function Segments<Value extends string>(props: SegmentsProps<Value>): ReactNode {
  const { label, options, value, onChange } = props;
  return (
    <div className="segments" role="group" aria-label={label}>
      {(Object.keys(options) as Value[]).map((option) => (
        <button
          key={option}
          type="button"
          aria-pressed={option === value}
          onClick={() => onChange(option)}
        >
          {options[option]}
        </button>
      ))}
    </div>
  );
}
