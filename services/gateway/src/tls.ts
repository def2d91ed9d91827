import { readFileSync } from 'node:fs';
import { createSecureContext, Server } from 'node:tls';
import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { BackgroundLoops, ConfigError } from '#service-kit';
import { GatewayConfig } from './gateway.config.js';

const RELOAD_MS = 10_000;

/** Undefined for a gateway that serves plain HTTP. Throws a `ConfigError` unless the two fit. */
export function readCertificate({
  tlsCertFile,
  tlsKeyFile,
}: GatewayConfig): { cert: string; key: string } | undefined {
  if (!tlsCertFile && !tlsKeyFile) return undefined;
  if (!tlsCertFile || !tlsKeyFile) {
    throw new ConfigError('TLS needs both SKILLBUS_TLS_CERT_FILE and SKILLBUS_TLS_KEY_FILE.');
  }
  try {
    const pair = { cert: readFileSync(tlsCertFile, 'utf8'), key: readFileSync(tlsKeyFile, 'utf8') };
    // An empty file would pass for no file.
    if (!pair.cert || !pair.key) throw new Error('a file is empty');
    createSecureContext(pair);
    return pair;
  } catch (cause) {
    throw new ConfigError(
      'SKILLBUS_TLS_CERT_FILE and SKILLBUS_TLS_KEY_FILE must be a PEM certificate and its ' +
        `unencrypted key: ${(cause as Error).message}.`,
      { cause },
    );
  }
}

/** Takes up a renewed certificate. While the files do not fit each other, the old one stays. */
@Injectable()
export class CertificateReloader implements OnApplicationBootstrap {
  private current?: string;

  constructor(
    private readonly config: GatewayConfig,
    private readonly host: HttpAdapterHost,
    private readonly loops: BackgroundLoops,
  ) {}

  onApplicationBootstrap(): void {
    const server: unknown = this.host.httpAdapter.getHttpServer();
    if (!(server instanceof Server)) return;
    this.loops.every(RELOAD_MS, 'reading the TLS certificate', () => [
      Promise.resolve(server).then((each) => this.reload(each)),
    ]);
  }

  private reload(server: Server): void {
    const pair = readCertificate(this.config);
    if (!pair || pair.cert === this.current) return;
    server.setSecureContext(pair);
    this.current = pair.cert;
  }
}
