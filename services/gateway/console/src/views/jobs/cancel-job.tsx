import { X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { hasEnded, type JobSummary } from '#protocol';
import { useAction } from '../../api/actions.js';
import { Button, Dialog } from '../../ui/index.js';
import { useText } from './text.js';

export function CancelJob({ job }: { job: JobSummary }): ReactNode {
  const text = useText();
  const cancel = useAction('jobs.cancel');
  const [isAsking, setAsking] = useState(false);
  if (hasEnded(job) || job.cancelling || job.undoing) return null;
  const close = () => setAsking(false);
  return (
    <>
      <Button icon={X} onClick={() => setAsking(true)}>
        {text.cancel}
      </Button>
      {isAsking && (
        <Dialog
          title={text.cancelTitle}
          onClose={close}
          action={cancel}
          confirm={{ label: text.stop, danger: true, run: () => cancel.run({ id: job.id }, close) }}
        >
          <p>{text.cancelHint}</p>
        </Dialog>
      )}
    </>
  );
}
