import { Controller, Optional } from '@nestjs/common';
import { type Actor, ExecutorLauncher, Operation } from '#mesh-state';
import {
  type DraftCall,
  type ErrorBody,
  meshError,
  type ParsedRequest,
  SkillbusError,
} from '#protocol';
import { Broker, sha256 } from '#service-kit';
import { Payload } from '../payload.js';
import { CallPath } from '../path/call-path.js';
import { RouterConfig } from '../router.config.js';
import { prepare, type Skill } from '../skills/skill.js';

/** Calls an unpublished HTTP skill as a replay: guarded and audited, but left out of statistics. */
@Controller()
export class DraftsController {
  constructor(
    private readonly broker: Broker,
    private readonly path: CallPath,
    private readonly config: RouterConfig,
    @Optional() private readonly executors?: ExecutorLauncher,
  ) {}

  @Operation('drafts.call')
  async call(actor: Actor, request: ParsedRequest<'drafts.call'>): Promise<DraftCall> {
    const { input, user } = request;
    const sent = new Payload(input);
    const { maxPayloadBytes } = this.config;
    if (Buffer.byteLength(sent.json) > maxPayloadBytes) {
      throw SkillbusError.of('TOO_LARGE', `The input is over ${maxPayloadBytes} bytes.`);
    }
    const skill = await this.read(actor, request);
    const { name, effect, domain } = skill.contract;
    if (effect === 'write' && !request.allow_write) {
      const cure = 'Send allow_write to let it take effect.';
      throw SkillbusError.of('BAD_REQUEST', `${name} is a write. ${cure}`);
    }

    await this.executors?.ensure(domain);

    const replayOf = { caller: actor.key.caller };
    const { call, outcome } = await this.path.replay(actor, { skill, sent, user, replayOf });
    const duration_ms = Date.now() - call.receivedAt;
    if (outcome.ok) return { output: outcome.output.value, duration_ms };
    const error =
      outcome.verdict === 'unreachable' && outcome.unserved ? noExecutor(domain) : outcome.error;
    return { error, diagnosis: outcome.diagnosis, duration_ms };
  }

  private async read({ key }: Actor, { source }: ParsedRequest<'drafts.call'>): Promise<Skill> {
    const draft = await this.broker.ask('mesh.registry.draft', { source, key_id: key.id });
    return prepare({
      ...draft,
      // An executor trusts a digest of its own folder, so a draft must never have one.
      digest: sha256(`draft ${draft.digest}`),
      from_folder: false,
      files: [],
      published_at: new Date().toISOString(),
      published_by: key.caller,
    });
  }
}

/** An agent is told to try again, but a draft may well name a domain that was never deployed. */
function noExecutor(domain: string): ErrorBody {
  const cure = 'Name a domain that has one, or ask an operator to deploy one.';
  return meshError('UNAVAILABLE', `The domain ${domain} has no executor. ${cure}`);
}
