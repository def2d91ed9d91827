import fastifyCookie from '@fastify/cookie';
import { Module } from '@nestjs/common';
import { APP_FILTER } from '@nestjs/core';
import { MIN_BROKER_PAYLOAD_BYTES } from '#protocol';
import type { ServiceDefinition } from '#service-kit';
import { ConfirmController } from './approvals/confirm.controller.js';
import { AttachmentRoutes } from './attachments/attachment-routes.js';
import { TransferTimeouts } from './attachments/transfer-timeouts.js';
import { BodyLimits } from './body-limits.js';
import { ConnectionsController } from './connections/connections.controller.js';
import { EnvelopeFilter } from './envelope.filter.js';
import { Forwarder } from './forwarder.js';
import { GatewayConfig } from './gateway.config.js';
import { KeylessLimit } from './keyless-limit.js';
import { McpKeys } from './mcp/mcp-keys.js';
import { McpController } from './mcp/mcp.controller.js';
import { addChallenges } from './oauth/challenge.js';
import { ConsentController } from './oauth/consent.controller.js';
import { OAuthController } from './oauth/oauth.controller.js';
import { OperationsController } from './operations.controller.js';
import { BROWSER_HEADERS, serveConsole } from './serve-console.js';
import { OidcController } from './sign-in/oidc.controller.js';
import { PersonController } from './sign-in/person.controller.js';
import { SessionController } from './sign-in/session.controller.js';
import { SignInSetups } from './sign-in/sign-in-setup.js';
import { refuseOtherSites } from './sites.js';
import { CertificateReloader, readCertificate } from './tls.js';

@Module({
  controllers: [
    OperationsController,
    McpController,
    SessionController,
    OidcController,
    PersonController,
    OAuthController,
    ConsentController,
    ConfirmController,
    ConnectionsController,
  ],
  providers: [
    Forwarder,
    SignInSetups,
    McpKeys,
    KeylessLimit,
    CertificateReloader,
    BodyLimits,
    AttachmentRoutes,
    TransferTimeouts,
    { provide: APP_FILTER, useClass: EnvelopeFilter },
  ],
})
class GatewayModule {}

export const gateway: ServiceDefinition = {
  name: 'gateway',
  config: GatewayConfig,
  module: GatewayModule,
  serverOptions: (config: GatewayConfig) => ({
    certificate: readCertificate(config),
    trustProxy: config.trustedProxies.length > 0 ? config.trustedProxies : undefined,
  }),
  configure(app) {
    const server = app.getHttpAdapter().getInstance();
    server.addHook('onRequest', (_request, response, done) => {
      response.headers(BROWSER_HEADERS);
      done();
    });
    server.addHook('onRequest', refuseOtherSites(app.get(GatewayConfig).gatewayHosts));
    void server.register(fastifyCookie).after(() => app.get(KeylessLimit).applyTo(server));
    app.get(BodyLimits).applyTo(server);
    addChallenges(server, app.get(SignInSetups));
    app.get(AttachmentRoutes).applyTo(server);
    serveConsole(server);
    // Bodies pass as bytes, whatever their stated type: parsing here would round long numbers.
    server.removeAllContentTypeParsers();
    server.addContentTypeParser(
      '*',
      { parseAs: 'buffer', bodyLimit: MIN_BROKER_PAYLOAD_BYTES },
      (_request, body, done) => done(null, body),
    );
  },
};
