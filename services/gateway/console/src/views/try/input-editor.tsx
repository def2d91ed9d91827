import { type ReactNode, useState } from 'react';
import type { Example, Violation } from '#contract';
import type { Shape } from '#protocol';
import { Field, Note, Segments } from '../../ui/index.js';
import { controlOf, type Draft, draftOf, inputOf, readJson } from './draft.js';
import { SchemaForm } from './schema-form.js';
import { useText } from './text.js';

export type Entry = { editor: 'form'; draft: Draft } | { editor: 'json'; json: string };

/** In the form, if that can show it. */
export function entryOf(shape: Shape, json: string): Entry {
  const draft = controlOf(shape) === 'group' ? draftOf(shape, json) : undefined;
  return draft ? { editor: 'form', draft } : { editor: 'json', json };
}

export function blankEntry(shape: Shape): Entry {
  return entryOf(shape, inputOf(shape, {}));
}

export function jsonOf(shape: Shape, entry: Entry): string {
  return entry.editor === 'json' ? entry.json : inputOf(shape, entry.draft);
}

interface EditorProps {
  shape: Shape;
  examples: Example[];
  entry: Entry;
  violations: Violation[];
  onChange: (entry: Entry) => void;
}

export function InputEditor({
  shape,
  examples,
  entry,
  violations,
  onChange,
}: EditorProps): ReactNode {
  const text = useText();
  const [refused, setRefused] = useState<string>();
  const json = jsonOf(shape, entry);
  const usable = examples.filter(({ input }) => input !== undefined);

  const switchTo = (editor: Entry['editor']) => {
    const next = editor === 'json' ? { editor, json } : entryOf(shape, json);
    setRefused(next.editor === editor ? undefined : json);
    onChange(next);
  };
  const fillIn = (index: number) =>
    onChange(entryOf(shape, JSON.stringify(usable[index]?.input, null, 2)));

  return (
    <>
      <div className="row between">
        <h2>{text.input}</h2>
        {controlOf(shape) === 'group' && (
          <Segments<Entry['editor']>
            label={text.editor}
            options={text.editors}
            value={entry.editor}
            onChange={switchTo}
          />
        )}
      </div>
      {usable.length > 0 && (
        <select
          aria-label={text.example}
          value=""
          onChange={({ target }) => fillIn(Number(target.value))}
        >
          <option value="">{text.example}</option>
          {usable.map(({ say, input }, index) => (
            <option key={index} value={index}>
              {say ?? JSON.stringify(input)}
            </option>
          ))}
        </select>
      )}
      {refused === json && <Note tone="warn">{text.cannotShow}</Note>}
      {entry.editor === 'form' ? (
        <SchemaForm
          shape={shape}
          draft={entry.draft}
          violations={violations}
          onChange={(draft) => onChange({ editor: 'form', draft })}
        />
      ) : (
        <Field label="JSON" problem={readJson(json) === undefined ? text.notJson : undefined}>
          <textarea
            className="mono"
            rows={8}
            spellCheck={false}
            value={json}
            onChange={({ target }) => onChange({ editor: 'json', json: target.value })}
          />
        </Field>
      )}
    </>
  );
}
