import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { MEBIBYTE, type RunRequest } from '#protocol';
import { Mask } from './mask.js';

const RECENT_VALUES_PER_SKILL = 128;

/**
 * Calls share a process, so one call's sensitive input can turn up in the crash report of another,
 * or in a line that is logged after it has ended. Each skill's recent values are masked in all.
 */
@Injectable()
export class Masks {
  private readonly recent = new LRUCache<string, string[]>({
    maxSize: 16 * MEBIBYTE,
    sizeCalculation: (values) => values.reduce((size, value) => size + value.length, 1024),
    ttl: 10 * 60_000,
    ttlAutopurge: true,
  });

  remember({ skill, sensitive_values }: RunRequest): void {
    if (sensitive_values.length === 0) return;
    const values = new Set([...(this.recent.get(skill.name) ?? []), ...sensitive_values]);
    this.recent.set(skill.name, [...values].slice(-RECENT_VALUES_PER_SKILL));
  }

  /** For logs and diagnoses. */
  forOperators(skillName: string, values: Iterable<string>): Mask {
    return new Mask([...values, ...(this.recent.get(skillName) ?? [])]);
  }
}
