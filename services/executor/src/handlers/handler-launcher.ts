import { dirname } from 'node:path';
import { Injectable, Optional } from '@nestjs/common';
import { type LogLine, MAX_CHECKPOINT_BYTES } from '#protocol';
import { Logger } from '#service-kit';
import { maskProcessText, type Run, SkillMasks } from '#worker';
import { ExecutorConfig } from '../config.js';
import { serveEgress } from '../egress/egress-proxy.js';
import { NetworkOverride } from '../egress/network-override.js';
import type { LoadMessage } from '../ipc/messages.js';
import { HostPolicy } from '../policy/host-policy.js';
import { PermissionPolicy } from '../policy/permission-policy.js';
import { PrivatePaths } from '../policy/private-paths.js';
import type { Program } from '../programs/program.js';
import { isFault } from '../sandbox/limits/process-watch.js';
import { Sandbox } from '../sandbox/sandbox.js';
import { HandlerProcess, type ProcessEvents } from './handler-process.js';

/** Starts a handler's process in the sandbox, with the files and hosts that its contract asks for. */
@Injectable()
export class HandlerLauncher {
  constructor(
    private readonly config: ExecutorConfig,
    private readonly sandbox: Sandbox,
    private readonly permissionPolicy: PermissionPolicy,
    private readonly hostPolicy: HostPolicy,
    private readonly privatePaths: PrivatePaths,
    private readonly masks: SkillMasks,
    private readonly logger: Logger,
    @Optional() private readonly networkOverride?: NetworkOverride,
  ) {}

  /** Throws a `PolicyError` if the program asks for more than it may have at this moment. */
  launch(
    { kind, interpreter, flags, host, entry, copy, packages, imports, requested }: Program,
    { request: { skill }, secrets, variables }: Run,
    events: Omit<ProcessEvents, 'onProcessLog'>,
  ): HandlerProcess {
    const { files, hosts, rawSockets } = this.permissionPolicy.grant(requested, variables);
    const code = [dirname(host), dirname(entry), copy, ...(packages ? [packages] : [])];
    const readable = [...new Set(code), ...this.privatePaths.excludeFrom(imports)];
    const launch = this.sandbox.launch({
      kind,
      command: interpreter.path,
      args: [...flags, host],
      cwd: copy,
      runtime: interpreter.runtime,
      paths: [...readable.map((path) => ({ path, writable: false })), ...files],
      hasNetwork: rawSockets,
    });
    const load: LoadMessage = {
      type: 'load',
      entry,
      packages,
      scratch: launch.scratch,
      raw_sockets: rawSockets,
      secrets,
      variables,
      effect: skill.effect,
      error_codes: skill.error_codes,
      max_output_bytes: this.config.maxPayloadBytes,
      max_checkpoint_bytes: MAX_CHECKPOINT_BYTES,
    };
    const onProcessLog = ({ level, message }: LogLine, request_id?: string): void => {
      const shared = this.masks.forSkill(skill, Object.values(secrets));
      const labels = { request_id, skill: skill.name, version: skill.version };
      this.logger[level](labels, '%s', maskProcessText(message, skill, shared));
    };

    const handler = new HandlerProcess(launch, load, this.config, { ...events, onProcessLog });
    if (handler.egress) serveEgress(handler.egress, hosts, this.hostPolicy, this.networkOverride);
    void handler.ended.then(({ cause, diagnosis }) => {
      if (isFault(cause)) onProcessLog({ level: 'warn', message: diagnosis });
    });
    return handler;
  }
}
