import { Injectable } from '@nestjs/common';
import { Broker } from '#service-kit';

/** Tells whoever waits for a job, on any router, to look at it again. The word may be lost. */
@Injectable()
export class JobChanges {
  constructor(private readonly broker: Broker) {}

  /** A job is at rest when it waits or has ended. */
  announce(id: string, isAtRest: boolean): void {
    if (!this.broker.requester.connected) return;
    this.broker.connection.publish(subjectOf(id, isAtRest ? 'rest' : 'work'));
  }

  /** Gives the way to stop listening. */
  listen(id: string, to: 'rest' | 'any', listener: () => void): () => void {
    const subject = subjectOf(id, to === 'any' ? '*' : to);
    const subscription = this.broker.connection.subscribe(subject, { callback: listener });
    return () => subscription.unsubscribe();
  }
}

function subjectOf(id: string, kind: string): string {
  return `mesh.routers.jobs.${id}.${kind}`;
}
