import { Injectable } from '@nestjs/common';
import { type EndUser, PERSON_PROOF_MS, SkillbusError } from '#protocol';
import { MeshKey, UnsealError } from '../sealing/mesh-key.js';

/** Someone who has signed in. */
export interface Person extends Required<EndUser> {
  /** Their name as a caller. */
  name: string;
  /** Those of their groups that have rights in the mesh. */
  groups: string[];
}

type Proof = Person & { expires_at: number };

const CONTEXT = 'person proof';

/** A proof says who is at a browser. It waits in a cookie, and allows nothing by itself. */
@Injectable()
export class PersonProofs {
  constructor(private readonly meshKey: MeshKey) {}

  issue(person: Person): string {
    const proof: Proof = { ...person, expires_at: Date.now() + PERSON_PROOF_MS };
    return this.meshKey.seal(CONTEXT, JSON.stringify(proof));
  }

  /** Throws `UNAUTHENTICATED` unless this mesh issued it, and lately. */
  open(sealed: string): Person {
    try {
      const { expires_at, ...person } = JSON.parse(this.meshKey.open(CONTEXT, sealed)) as Proof;
      if (Date.now() < expires_at) return person;
    } catch (error) {
      if (!(error instanceof UnsealError)) throw error;
    }
    throw SkillbusError.of('UNAUTHENTICATED', 'Sign in again.', {
      reason: { kind: 'session_ended' },
    });
  }
}
