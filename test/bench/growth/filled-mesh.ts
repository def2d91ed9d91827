import type { Reply } from '#protocol';
import { TestMesh } from '../../support/index.js';
import { skill } from '../../support/skill.js';
import { filledCatalog, indexed, type Size } from './catalog.js';
import type { GeneratedSkill } from './contracts.js';
import { Upstream } from './upstream.js';

/** The two meshes that are compared. */
export type Pair = Record<'small' | 'large', FilledMesh>;

const ECHO = skill(
  'echo',
  { input_schema: { text: 'string' }, output_schema: { text: 'string' }, concurrency: 256 },
  '(input) => input',
);

/** A mesh with default settings, whose registry has been given generated skills and keys. */
export class FilledMesh {
  private constructor(
    readonly mesh: TestMesh,
    readonly skills: GeneratedSkill[],
    private readonly keys: string[],
    private readonly upstream: Upstream,
  ) {}

  static async start(size: Size, keptIn: string): Promise<FilledMesh> {
    const { brokerData, skills, keys } = await filledCatalog(size, keptIn);
    const upstream = await Upstream.start(skills);
    const env = { executor: { SKILLBUS_VAR_API_URL: upstream.url } };
    const mesh = await TestMesh.start({ skills: ECHO, brokerData, env });
    return new FilledMesh(mesh, skills, keys, upstream);
  }

  /** The same code skill with the same key, every time. */
  async callOne(turn: number): Promise<void> {
    requireSuccess(await this.mesh.agent.invoke('echo', { text: `call ${turn}` }));
  }

  /** Each skill in its turn, with a key of its own. They share a connection, as at the gateway. */
  async callEach(turn: number): Promise<void> {
    const number = turn % this.skills.length;
    const { name, input } = this.skills[number]!;
    const headers = { Authorization: `Bearer ${this.keys[number % this.keys.length]!}` };
    requireSuccess(
      await this.mesh.request(`skills.invoke.${name}`, JSON.stringify(input), headers),
    );
  }

  /** Waits for the audit service, so that no round pays for the one before it. */
  async counted(): Promise<void> {
    await indexed(this.mesh);
    // Before it answers, it adds up the counts of every skill.
    await this.mesh.admin.request('health', { name: 'echo' });
  }

  async stop(): Promise<void> {
    await this.mesh.stop();
    await this.upstream.stop();
  }
}

export function requireSuccess(reply: Reply<unknown>): void {
  if (!reply.ok) throw new Error(`A call failed: ${JSON.stringify(reply.error)}`);
}
