import { isUtf8 } from 'node:buffer';
import type { KV } from '@nats-io/kv';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { maySee, requirePermissionsFor } from '#access';
import { Catalog, deprecationOf, FILES_BUCKET, type SkillVersion } from '#catalog';
import { agentView, approverOf } from '#contract';
import {
  type CatalogUpdate,
  type KeyInfo,
  SkillbusError,
  type SkillDescription,
  type SkillFile,
  type SkillList,
  type SkillSummary,
} from '#protocol';
import { type FollowDto, pageOf, sha256, Storage } from '#runtime';
import { LongPolls } from '../long-polls.js';
import type { DescribeDto, ListDto, ReadFileDto } from './discovery.dto.js';
import { SkillDirectory } from './skill-directory.js';
import { summaryOf } from './summary.js';

/** How an agent learns what it can call. */
@Injectable()
export class DiscoveryService implements OnModuleInit {
  private files!: KV;

  constructor(
    private readonly directory: SkillDirectory,
    private readonly catalog: Catalog,
    private readonly storage: Storage,
    private readonly polls: LongPolls,
  ) {}

  async onModuleInit(): Promise<void> {
    this.files = await this.storage.bucket(FILES_BUCKET);
  }

  async list(key: KeyInfo, request: ListDto): Promise<SkillList> {
    await this.catalog.refresh();
    const { domain } = request;
    const skills = this.summaries(key);
    const wanted = skills.filter((skill) => domain === undefined || skill.domain === domain);
    const { items, next } = pageOf(wanted, request, (skill) => skill.name);
    return { skills: items, catalog_fingerprint: fingerprintOf(skills), next };
  }

  async follow(key: KeyInfo, request: FollowDto): Promise<CatalogUpdate> {
    await this.catalog.refresh();
    let [revision, after] = [-1, ''];
    return this.polls.untilChanged(key, request, () => {
      if (revision !== this.catalog.revision) after = fingerprintOf(this.summaries(key));
      revision = this.catalog.revision;
      return { after };
    });
  }

  async describe(key: KeyInfo, request: DescribeDto): Promise<SkillDescription> {
    const { contract, fingerprint } = await this.findVisible(key, request);
    const deprecated = deprecationOf(this.catalog.release(contract.name), contract);
    const { version, domain, timeout_ms, idempotent, tags, owner, implementation } = contract;
    const { kind } = implementation;
    const about = { version, fingerprint, domain, kind, timeout_ms, idempotent, tags, owner };
    return { ...agentView(contract), ...about, approver: approverOf(contract, key), deprecated };
  }

  async readFile(key: KeyInfo, request: ReadFileDto): Promise<SkillFile> {
    const { files } = await this.findVisible(key, request);
    const { path } = request;
    const file = files.find((candidate) => candidate.path === path);
    const entry = file && (await this.files.get(file.sha256));
    if (!entry) {
      const cure = 'Calling an instruction skill lists its files; other skills publish none.';
      throw SkillbusError.of('NOT_FOUND', `${request.name} has no file ${path}. ${cure}`);
    }
    const content = Buffer.from(entry.value);
    const isText = isUtf8(content) && !content.includes(0);
    return isText
      ? { path, text: content.toString() }
      : { path, base64: content.toString('base64') };
  }

  private summaries(key: KeyInfo): SkillSummary[] {
    return this.directory.visibleTo(key).map((version) => summaryOf(this.catalog, version));
  }

  private async findVisible(key: KeyInfo, { name, version }: DescribeDto): Promise<SkillVersion> {
    const { skill } = await this.directory.resolve(key, name, { range: version });
    if (!maySee(key, skill.contract)) requirePermissionsFor(skill.contract, key);
    return skill;
  }
}

function fingerprintOf(skills: SkillSummary[]): string {
  const lines = skills.map((skill) =>
    JSON.stringify([skill.name, skill.version, skill.fingerprint, skill.deprecated]),
  );
  return sha256(lines.sort().join('\n')).slice(0, 16);
}
