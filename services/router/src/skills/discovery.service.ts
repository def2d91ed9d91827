import { isUtf8 } from 'node:buffer';
import type { KV } from '@nats-io/kv';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { maySee, requirePermissionsFor } from '#access';
import { Catalog, FILES_BUCKET, type SkillVersion } from '#catalog';
import { agentView } from '#contract';
import {
  type KeyInfo,
  SkillbusError,
  type SkillDescription,
  type SkillFile,
  type SkillList,
  type SkillSummary,
} from '#protocol';
import { pageOf, sha256, Storage } from '#runtime';
import type { DescribeDto, ListDto, ReadFileDto } from './discovery.dto.js';
import { SkillDirectory } from './skill-directory.js';

/** How an agent learns what it can call. */
@Injectable()
export class DiscoveryService implements OnModuleInit {
  private files!: KV;

  constructor(
    private readonly directory: SkillDirectory,
    private readonly catalog: Catalog,
    private readonly storage: Storage,
  ) {}

  async onModuleInit(): Promise<void> {
    this.files = await this.storage.bucket(FILES_BUCKET);
  }

  async list(key: KeyInfo, request: ListDto): Promise<SkillList> {
    await this.catalog.refresh();
    const { domain } = request;
    const skills = this.directory
      .visibleTo(key)
      .filter(({ contract }) => domain === undefined || contract.domain === domain)
      .map(summaryOf);
    const { items, next } = pageOf(skills, request, (skill) => skill.name);
    return { skills: items, catalog_fingerprint: fingerprintOf(skills), next };
  }

  async describe(key: KeyInfo, request: DescribeDto): Promise<SkillDescription> {
    const { contract, fingerprint } = await this.findVisible(key, request);
    const { version, domain, timeout_ms, idempotent, tags, owner, implementation } = contract;
    const { kind } = implementation;
    const about = { version, fingerprint, domain, kind, timeout_ms, idempotent, tags, owner };
    return { ...agentView(contract), ...about };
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

  private async findVisible(key: KeyInfo, { name, version }: DescribeDto): Promise<SkillVersion> {
    const skill = await this.directory.find(key, name, version);
    if (!maySee(key, skill.contract)) requirePermissionsFor(skill.contract, key);
    return skill;
  }
}

function summaryOf({ contract, fingerprint }: SkillVersion): SkillSummary {
  const { name, version, domain, description, effect } = contract;
  return { name, version, domain, description, effect, fingerprint };
}

function fingerprintOf(skills: SkillSummary[]): string {
  const lines = skills.map((skill) => `${skill.name} ${skill.version} ${skill.fingerprint}`);
  return sha256(lines.sort().join('\n')).slice(0, 16);
}
