import { isUtf8 } from 'node:buffer';
import type { KV } from '@nats-io/kv';
import { Controller, type OnModuleInit } from '@nestjs/common';
import { type Contract, hasAttachments } from '#contract';
import {
  type Actor,
  Catalog,
  FILES_BUCKET,
  LongPolls,
  maySee,
  Operation,
  type SkillVersion,
} from '#mesh-state';
import {
  type CatalogUpdate,
  type KeyInfo,
  type ListedSkill,
  MEBIBYTE,
  type ParsedRequest,
  SkillbusError,
  type SkillDescription,
  type SkillFile,
  type SkillList,
} from '#protocol';
import { pageOf, type RequestContext, Storage } from '#service-kit';
import { isWrapped, toolDefinition, toolLimitWarning } from '#tool-formats';
import { memoize } from '../memoize.js';
import { SkillDirectory } from '../skills/skill-directory.js';
import { CatalogFingerprints } from './catalog-fingerprints.js';
import { descriptionOf, summaryOf } from './description.js';

/** One more contract, of the largest size, must still fit in the broker's message. */
const PAGE_BYTES = MEBIBYTE;

/** How an agent learns what it can call. */
const takesAttachments = memoize(({ input_schema }: Contract) => hasAttachments(input_schema));

@Controller()
export class DiscoveryController implements OnModuleInit {
  private files!: KV;

  constructor(
    private readonly directory: SkillDirectory,
    private readonly catalog: Catalog,
    private readonly fingerprints: CatalogFingerprints,
    private readonly storage: Storage,
    private readonly polls: LongPolls,
  ) {}

  async onModuleInit(): Promise<void> {
    this.files = await this.storage.bucket(FILES_BUCKET);
  }

  @Operation('list')
  async list({ key }: Actor, request: ParsedRequest<'list'>): Promise<SkillList> {
    await this.catalog.refresh();
    const { domain, names, mode, takes_attachments } = request;
    const visible = names
      ? [...new Set(names)]
          .flatMap((name) => this.catalog.offered(name) ?? [])
          .filter(({ contract }) => maySee(key, contract))
      : this.directory.visibleTo(key);
    const wanted = visible.filter(
      ({ contract }) =>
        (domain ?? contract.domain) === contract.domain &&
        (mode ?? contract.mode) === contract.mode &&
        (!takes_attachments || takesAttachments(contract)),
    );
    const page = pageOf(wanted, request, ({ contract }) => contract.name);
    const skills = takeWhileSmall(page.items, (skill) => this.listed(key, skill, request));
    const next = skills.length < page.items.length ? skills.at(-1)?.name : page.next;
    const warning = request.tools && toolLimitWarning(wanted.length, request.tools);
    return { skills, catalog_fingerprint: this.fingerprints.for(key), next, warning };
  }

  @Operation('catalog.follow')
  async follow({ key }: Actor, request: ParsedRequest<'catalog.follow'>): Promise<CatalogUpdate> {
    await this.catalog.refresh();
    let [revision, after] = [-1, ''];
    return this.polls.untilChanged(key, request, () => {
      if (revision !== this.catalog.revision) after = this.fingerprints.for(key);
      revision = this.catalog.revision;
      return { after };
    });
  }

  @Operation('describe')
  async describe(
    { key }: Actor,
    { name, version }: ParsedRequest<'describe'>,
    { headers }: RequestContext,
  ): Promise<SkillDescription> {
    const skill = await this.directory.findVisible(key, name, version ?? headers.version);
    return descriptionOf(this.catalog, skill, key);
  }

  @Operation('files.read')
  async readFile({ key }: Actor, request: ParsedRequest<'files.read'>): Promise<SkillFile> {
    const { files } = await this.directory.findVisible(key, request.name, request.version);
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

  private listed(
    key: KeyInfo,
    skill: SkillVersion,
    { contracts, tools }: ParsedRequest<'list'>,
  ): ListedSkill {
    const summary = summaryOf(this.catalog, skill);
    if (!contracts && !tools) return summary;
    const contract = descriptionOf(this.catalog, skill, key);
    const tool = tools && {
      definition: toolDefinition(contract, tools),
      wrapped: isWrapped(contract.input_schema),
    };
    return { ...summary, contract: contracts ? contract : undefined, tool };
  }
}

function takeWhileSmall(
  skills: SkillVersion[],
  view: (skill: SkillVersion) => ListedSkill,
): ListedSkill[] {
  const taken: ListedSkill[] = [];
  let bytes = 0;
  for (const skill of skills) {
    if (bytes > PAGE_BYTES) break;
    const listed = view(skill);
    taken.push(listed);
    bytes += Buffer.byteLength(JSON.stringify(listed));
  }
  return taken;
}
