import { Injectable } from '@nestjs/common';
import { validate as isUuid } from 'uuid';
import { type HeldResult, RESULT_STORED, storedResultsSubject } from '#protocol';
import { Broker } from '#service-kit';

/** Tells executors which results of writes are stored. If the word is lost, they report those late. */
@Injectable()
export class StoredResults {
  private unsent = new Map<string, number[]>();

  constructor(private readonly broker: Broker) {}

  /** A result that came alone has a reply subject. Those of a batch share one message. */
  acknowledge(domain: string, to: string | HeldResult): void {
    if (typeof to === 'string') this.publish(to, RESULT_STORED);
    // The executor chose this id, and it becomes part of a subject.
    else if (isUuid(to.executor)) this.add(storedResultsSubject(domain, to.executor), to.id);
  }

  private add(subject: string, id: number): void {
    // By the next tick, every result that the same commit stored has been added.
    if (this.unsent.size === 0) process.nextTick(() => this.flush());
    const ids = this.unsent.get(subject) ?? [];
    ids.push(id);
    this.unsent.set(subject, ids);
  }

  private flush(): void {
    for (const [subject, ids] of this.unsent) this.publish(subject, JSON.stringify(ids));
    this.unsent = new Map();
  }

  private publish(subject: string, body: string): void {
    if (this.broker.requester.connected) this.broker.connection.publish(subject, body);
  }
}
