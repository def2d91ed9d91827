import type { InvokeOptions, Skillbus } from '#client';
import { hasAttachments, UPLOAD_TOOL_NAME } from '#contract';
import { SkillbusError, type ToolDefinitions, type ToolFormat } from '#protocol';
import {
  CONDUCT,
  promptIndex,
  toolDefinition,
  toolLimitWarning,
  type ToolSource,
} from '#tool-formats';
import { withImages } from './attachments.js';
import { OWN_JOB_TOOLS } from './job-tools.js';
import { imagesIn } from './media.js';
import { MAX_REPAIRS, STOP_REPAIRING, type ToolOutcome } from './outcome.js';
import type { OwnTool } from './own-tool.js';
import { HOW_TO_SEARCH, SEARCH_TOOLS } from './search-tools.js';
import { type CallOptions, type Scope, SkillCaller } from './skill-caller.js';
import { readCall, type ToolCall, type ToolMessage } from './tool-calls.js';
import type { OpenAiImageMessage } from './tool-messages.js';
import { uploadTool } from './upload-tool.js';

/** Every skill as a tool of its own, or three tools that find, describe and call them. */
export type ToolMode = 'all' | 'search';

/** How long a tool call waits for a job before the model gets a handle. */
const JOB_WAIT_MS = 15_000;

const OWN_TOOLS: Record<ToolMode, Map<string, OwnTool>> = {
  all: byName(OWN_JOB_TOOLS),
  search: byName([...SEARCH_TOOLS, ...OWN_JOB_TOOLS]),
};

type OfOneCall =
  'version' | 'fingerprint' | 'idempotencyKey' | 'approvalId' | 'callId' | 'toolCallId';

export interface ToolboxOptions extends Scope, Omit<InvokeOptions, OfOneCall> {
  /** Default: `all`. */
  mode?: ToolMode;
  /**
   * Offers a tool that uploads a file, if a skill takes one. The model gives the file's content, or
   * names a file in one of the `folders`.
   */
  uploads?: { folders: string[] };
  /** Hears of likely mistakes, such as a name that no skill has. Default: `process.emitWarning`. */
  onWarning?: (message: string) => void;
}

export interface ToolResult<Call extends ToolCall> extends ToolOutcome {
  /** `text` and the images, in the form in which the call's provider takes it back. */
  message: ToolMessage<Call>;
  /** For Chat Completions, whose tool messages hold no image. Add it after the turn's last one. */
  imageMessage?: OpenAiImageMessage;
}

export interface RunOptions<Call extends ToolCall> extends CallOptions {
  /** Show the model what was wrong with its call, and give its next one, if it makes one. */
  repair?: (failed: ToolResult<Call>, call: Call) => Call | undefined | Promise<Call | undefined>;
}

/** The mesh's skills as a model's tools. Make one for each conversation. */
export class Toolbox {
  readonly mode: ToolMode;
  private readonly options: InvokeOptions;
  private readonly upload?: OwnTool;

  constructor(
    private readonly client: Skillbus,
    {
      mode = 'all',
      names,
      domain,
      uploads,
      onWarning = emitWarning,
      ...options
    }: ToolboxOptions = {},
    /** @internal The gateway gives one that serves many conversations. */
    private readonly skills = new SkillCaller(client, { names, domain }, onWarning),
  ) {
    if (mode === 'search' && names) {
      throw SkillbusError.of(
        'BAD_REQUEST',
        'A search cannot be limited to names. Give a domain, or use a narrower key.',
      );
    }
    this.mode = mode;
    this.upload = uploads && uploadTool(uploads.folders);
    const { waitMs = JOB_WAIT_MS, waitForOperatorMs = 0 } = options;
    this.options = { ...options, waitMs, waitForOperatorMs };
  }

  /** What the tools are made from, for a framework with a format of its own. */
  async sources(format?: ToolFormat): Promise<ToolSource[]> {
    if (this.mode === 'search') {
      const tools = (await this.skills.hasJobs()) ? OWN_TOOLS.search.values() : SEARCH_TOOLS;
      const upload = this.upload && (await this.skills.takesAttachments()) ? [this.upload] : [];
      return sourcesOf([...tools, ...upload]);
    }
    const skills = await this.skills.list();
    this.skills.show(skills);
    const hasJobs = skills.some(({ mode }) => mode === 'job');
    const takesFiles = (): boolean => skills.some((skill) => hasAttachments(skill.input_schema));
    const upload = this.upload && takesFiles() ? [this.upload] : [];
    const sources = [...skills, ...sourcesOf([...(hasJobs ? OWN_JOB_TOOLS : []), ...upload])];
    const warning = toolLimitWarning(sources.length, format);
    if (warning)
      this.skills.warnOnce(`${warning} Offer fewer, by names or domain, or use the search mode.`);
    return sources;
  }

  async definitions<Format extends ToolFormat>(format: Format): Promise<ToolDefinitions[Format][]> {
    return (await this.sources(format)).map((source) => toolDefinition(source, format));
  }

  /** Whether the name is of one of the toolbox's own tools, such as `search_skills`, and not a skill's. */
  hasOwnTool(name: string): boolean {
    return this.ownTool(name) !== undefined;
  }

  /** For the system prompt, beside the definitions. */
  get instructions(): string {
    return this.mode === 'search' ? `${HOW_TO_SEARCH}\n${CONDUCT}` : CONDUCT;
  }

  /** For the system prompt of a model that is given no definitions: a line for each skill. */
  async promptIndex(): Promise<string> {
    return promptIndex(await this.skills.list());
  }

  /** Calls a tool with arguments in JSON text. A failure is an outcome, not an exception. */
  async call(name: string, json: string, options: CallOptions = {}): Promise<ToolOutcome> {
    const all = { ...this.options, ...options };
    // Some providers write the arguments of a call that has none as `null`.
    const text = /^\s*(null\s*)?$/.test(json) ? '{}' : json.trim();
    const { client, skills } = this;
    const own = this.ownTool(name);
    const calling = own
      ? own.call(text, { client, skills, options: all })
      : skills.call(name, text, all);
    return withImages(await calling, client, all);
  }

  /** Answers a model's tool call. With `repair`, wrong arguments go back to the model, twice at most. */
  async run<Call extends ToolCall>(
    call: Call,
    { repair, ...given }: RunOptions<Call> = {},
  ): Promise<ToolResult<Call>> {
    const { id, name, json } = readCall(call);
    const options = { toolCallId: id, ...given };
    let latest = call;
    let outcome = await this.call(name, json, options);

    for (let repairs = 0; repair && outcome.status === 'invalid'; repairs++) {
      const next =
        repairs < MAX_REPAIRS ? await repair(resultOf(outcome, latest), latest) : undefined;
      if (!next || readCall(next).name !== name) {
        outcome = { ...outcome, status: 'needs_user', text: `${outcome.text}\n${STOP_REPAIRING}` };
        break;
      }
      latest = next;
      outcome = await this.call(name, readCall(next).json, options);
    }

    // The conversation holds only the first call, so the model must be told which one this answers.
    const preface =
      latest === call ? '' : `The arguments were changed to ${readCall(latest).json}\n`;
    return resultOf({ ...outcome, text: preface + outcome.text }, call);
  }

  private ownTool(name: string): OwnTool | undefined {
    return name === UPLOAD_TOOL_NAME ? this.upload : OWN_TOOLS[this.mode].get(name);
  }
}

function byName(tools: OwnTool[]): Map<string, OwnTool> {
  return new Map(tools.map((tool) => [tool.source.name, tool]));
}

function sourcesOf(tools: Iterable<OwnTool>): ToolSource[] {
  return Array.from(tools, ({ source }) => source);
}

function emitWarning(message: string): void {
  process.emitWarning(message, 'SkillbusWarning');
}

function resultOf<Call extends ToolCall>(outcome: ToolOutcome, call: Call): ToolResult<Call> {
  const { text, status, media } = outcome;
  const answer = { text, isError: status !== 'ok', images: imagesIn(media) };
  const { messageOf, imageMessageOf } = readCall(call);
  const message = messageOf(answer) as ToolMessage<Call>;
  return { ...outcome, message, imageMessage: imageMessageOf?.(answer) };
}
