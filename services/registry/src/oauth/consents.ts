import type { default as Provider, Interaction } from 'oidc-provider';
import { newSignInId, type Person } from '#mesh-state';
import {
  type ConsentRequest,
  MCP_PATH,
  type McpClient,
  OAUTH_SCOPE,
  SkillbusError,
} from '#protocol';
import type { SignInPolicy } from '../sessions/sign-in-policy.js';
import type { SignIns } from './sign-ins.service.js';

const MAX_NAME_LENGTH = 80;

/** A person's answer to a client that asks to act as them. */
export class Consents {
  constructor(
    private readonly provider: Provider,
    private readonly policy: SignInPolicy,
    private readonly signIns: SignIns,
    private readonly signInMs: number,
  ) {}

  async read(id: string, person: Person): Promise<ConsentRequest> {
    return this.describe(await this.find(id), person);
  }

  /** Gives the address at which the browser goes on. */
  async decide(id: string, person: Person, isAllowed: boolean): Promise<string> {
    const interaction = await this.find(id);
    interaction.result ??= isAllowed
      ? {
          login: { accountId: person.person },
          consent: { grantId: await this.grant(interaction, person) },
        }
      : { error: 'access_denied', error_description: 'The person did not allow it.' };
    await interaction.persist();
    return interaction.returnTo;
  }

  private async find(id: string): Promise<Interaction> {
    const interaction = await this.provider.Interaction.find(id);
    if (interaction) return interaction;
    throw SkillbusError.of('NOT_FOUND', 'This request has ended. Connect again from your client.');
  }

  private async describe({ params }: Interaction, person: Person): Promise<ConsentRequest> {
    const { user, groups } = person;
    const client = await this.clientOf(String(params.client_id), String(params.redirect_uri));
    const rights = this.policy.rightsOf(groups);
    const expires_at = new Date(Date.now() + this.signInMs).toISOString();
    if (rights) return { user, client, ...rights, expires_at };

    const reason = 'none of their groups may call skills';
    await this.signIns.recordRefusal({ error: 'access_denied', reason, client: client.name, user });
    throw SkillbusError.of(
      'FORBIDDEN',
      `You are signed in as ${user}, but none of your groups may call skills here. Ask an operator.`,
    );
  }

  private async clientOf(id: string, redirectUri: string): Promise<McpClient> {
    const { clientName = 'A client with no name' } = (await this.provider.Client.find(id)) ?? {};
    const { origin, protocol } = new URL(redirectUri);
    return {
      // Invisible characters could make one name look like another.
      name: clientName.replace(/\p{C}/gu, '').slice(0, MAX_NAME_LENGTH),
      published_by: URL.parse(id)?.host,
      returns_to: origin === 'null' ? protocol : origin,
    };
  }

  private async grant(interaction: Interaction, person: Person): Promise<string> {
    const [id, client_id] = [newSignInId(), String(interaction.params.client_id)];
    await this.signIns.open({
      id,
      caller: { id: person.person, name: person.name },
      ...(await this.describe(interaction, person)),
      created_at: new Date().toISOString(),
      client_id,
      groups: person.groups,
      tokens: [],
    });
    const grant = new this.provider.Grant({ accountId: person.person, clientId: client_id });
    grant.jti = id;
    grant.addResourceScope(this.provider.issuer + MCP_PATH, OAUTH_SCOPE);
    return grant.save();
  }
}
