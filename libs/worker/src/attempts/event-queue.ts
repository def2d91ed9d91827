import { type AttemptEvent, type EventAnswer, MEBIBYTE, SkillbusError } from '#protocol';

/** An update must fit in one message, so a router is shown only the oldest events. */
const MAX_SHOWN = 32;
const MAX_SHOWN_BYTES = 2 * MEBIBYTE;
const MAX_WAITING = 10_000;
const MAX_WAITING_BYTES = 16 * MEBIBYTE;

type WithoutId<Event> = Event extends unknown ? Omit<Event, 'id'> : never;

export type NewEvent = WithoutId<AttemptEvent>;

interface Waiting {
  event: AttemptEvent;
  bytes: number;
  settle(answer: EventAnswer | undefined): void;
}

/** An attempt's events that no router has answered yet, oldest first. */
export class EventQueue {
  private readonly waiting = new Map<number, Waiting>();
  private bytes = 0;
  private lastId = 0;

  /** Resolves to undefined if the event is withdrawn. Throws if too many are waiting. */
  add(content: NewEvent): Promise<EventAnswer | undefined> {
    const bytes = Buffer.byteLength(JSON.stringify(content));
    if (this.waiting.size >= MAX_WAITING || this.bytes + bytes > MAX_WAITING_BYTES) {
      const message = 'Too many calls and checkpoints are waiting. Await some before making more.';
      throw SkillbusError.of('OVERLOADED', message);
    }
    const id = ++this.lastId;
    this.bytes += bytes;
    return new Promise((settle) =>
      this.waiting.set(id, { event: { id, ...content }, bytes, settle }),
    );
  }

  get shown(): AttemptEvent[] {
    const events: AttemptEvent[] = [];
    let total = 0;
    for (const { event, bytes } of this.waiting.values()) {
      total += bytes;
      if (events.length === MAX_SHOWN || (events.length > 0 && total > MAX_SHOWN_BYTES)) break;
      events.push(event);
    }
    return events;
  }

  /** A repeated answer is ignored. */
  answer(answer: EventAnswer): void {
    this.remove(answer.id)?.settle(answer);
  }

  withdrawAll(): void {
    for (const id of this.waiting.keys()) this.remove(id)?.settle(undefined);
  }

  private remove(id: number): Waiting | undefined {
    const waiting = this.waiting.get(id);
    this.waiting.delete(id);
    this.bytes -= waiting?.bytes ?? 0;
    return waiting;
  }
}
