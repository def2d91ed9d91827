import type { ReactNode } from 'react';
import type { Attempt, CallRecord } from '#protocol';
import { useFormat } from '../../i18n/format.js';
import { Code, JsonView } from '../../ui/index.js';
import { Outcome } from './outcome.js';
import { useText } from './text.js';

export function Payloads({ record }: { record: CallRecord }): ReactNode {
  const text = useText();
  const { input, input_redacted, output, error } = record;
  return (
    <div className="payloads">
      {input === undefined ? (
        <p className="muted">{text.noInput}</p>
      ) : (
        <JsonView label={input_redacted ? text.masked : text.input} value={input} />
      )}
      {output !== undefined && <JsonView label={text.output} value={output} />}
      {error && <JsonView label={text.error} value={error} />}
    </div>
  );
}

export function Attempts({ attempts }: { attempts: Attempt[] }): ReactNode {
  const text = useText();
  const format = useFormat();
  return attempts.map(({ version, outcome, verdict, duration_ms, diagnosis, logs = [] }, index) => (
    <div key={index} className="stack tight">
      <div className="row">
        <strong>{text.attempt(index + 1)}</strong>
        <Outcome outcome={outcome} />
        <span className="muted">
          {[version, format.duration(duration_ms), text.verdicts[verdict]].join(' · ')}
        </span>
      </div>
      {diagnosis && <Code label={text.diagnosis}>{diagnosis}</Code>}
      {logs.length > 0 && (
        <Code label={text.logs}>
          {logs.map(({ level, message }) => `${level.padEnd(5)} ${message}`).join('\n')}
        </Code>
      )}
    </div>
  ));
}

/** A waterfall. Each step opens to its own input, output and attempts. */
export function Steps({ call, steps }: { call: CallRecord; steps: CallRecord[] }): ReactNode {
  const format = useFormat();
  const startOf = ({ at, duration_ms }: CallRecord) => Date.parse(at) - duration_ms;
  const start = Math.min(...[call, ...steps].map(startOf));
  const length = Math.max(
    1,
    ...[call, ...steps].map((each) => startOf(each) + each.duration_ms - start),
  );
  const share = (ms: number) => `${(100 * ms) / length}%`;
  return (
    <div className="waterfall">
      {steps
        .toSorted((a, b) => startOf(a) - startOf(b))
        .map((step) => (
          <details key={step.id}>
            <summary>
              <span className="truncate">
                <strong>{step.step}</strong> {step.skill}
              </span>
              <Outcome {...step} />
              <span className="track">
                <i
                  style={{
                    marginLeft: share(startOf(step) - start),
                    width: share(step.duration_ms),
                  }}
                />
              </span>
              <span className="number">{format.duration(step.duration_ms)}</span>
            </summary>
            <div className="stack">
              <Payloads record={step} />
              <Attempts attempts={step.attempts} />
            </div>
          </details>
        ))}
    </div>
  );
}
