import { Controller } from '@nestjs/common';
import { type Actor, Operation } from '#mesh-state';
import type { GapReport, ParsedRequest } from '#protocol';
import { TrailService } from '../reading/trail.service.js';
import { GapCounter } from './gap-counter.js';

const DEFAULT_PERIOD_MS = 7 * 24 * 60 * 60 * 1000;
const PAGE_RECORDS = 500;
const MAX_PAGES = 40;

@Controller()
export class GapsController {
  constructor(private readonly trail: TrailService) {}

  @Operation('gaps')
  async report(
    _actor: Actor,
    { decision, limit, ...request }: ParsedRequest<'gaps'>,
  ): Promise<GapReport> {
    const since = new Date(request.since ?? Date.now() - DEFAULT_PERIOD_MS).toISOString();
    const tally = new GapCounter();
    let after: string | undefined;
    for (let pages = 1; ; pages++) {
      const page = await this.trail.query({ kinds: ['search'], since, after, limit: PAGE_RECORDS });
      for (const record of page.records) {
        if (record.kind === 'search' && record.decision === (decision ?? record.decision)) {
          tally.add(record);
        }
      }
      after = page.next;
      if (after !== undefined && pages < MAX_PAGES) continue;

      const reached = after === undefined ? page.archived_through : page.records.at(-1)?.at;
      return { since: reached ?? since, searches: tally.searches, gaps: tally.commonest(limit) };
    }
  }
}
