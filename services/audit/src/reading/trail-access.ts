import { Injectable } from '@nestjs/common';
import { isAdmin, mayPublishTo } from '#access';
import { Catalog } from '#catalog';
import { type KeyInfo, SkillbusError } from '#protocol';

/** A publisher reads the records of its own skills, whose code has seen the same data. */
@Injectable()
export class TrailAccess {
  constructor(private readonly catalog: Catalog) {}

  async require(key: KeyInfo, skill: string | undefined): Promise<void> {
    if (isAdmin(key)) return;
    await this.catalog.refresh();
    const release = skill === undefined ? undefined : this.catalog.release(skill);
    if (release && mayPublishTo(key, release.domain)) return;
    throw SkillbusError.of(
      'FORBIDDEN',
      "A publisher's key reads the records of one skill at a time. Name a skill of its domains, " +
        'or use an admin key.',
    );
  }
}
