import { createLogUpdate } from 'log-update';
import { printable } from '#authoring/text';
import { note } from './output.js';

/** Progress on stderr: redrawn in place on a terminal, and elsewhere printed once for each phase. */
export class LiveDisplay {
  private readonly redraw = process.stderr.isTTY
    ? createLogUpdate(process.stderr, { showCursor: true })
    : undefined;
  private phase?: string;

  show(lines: string[], phase: string): void {
    const text = lines.join('\n');
    if (this.redraw) this.redraw(printable(text));
    else if (phase !== this.phase) note(lines.length > 1 ? `${text}\n` : text);
    this.phase = phase;
  }

  clear(): void {
    this.redraw?.clear();
  }
}
