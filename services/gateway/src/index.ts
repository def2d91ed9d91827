import { Module } from '@nestjs/common';
import { APP_FILTER } from '@nestjs/core';
import { MIN_BROKER_PAYLOAD_BYTES } from '#protocol';
import { ServiceConfig, type ServiceDefinition } from '#runtime';
import { EnvelopeFilter } from './envelope.filter.js';
import { Forwarder } from './forwarder.js';
import { OperationsController } from './operations.controller.js';

@Module({
  controllers: [OperationsController],
  providers: [Forwarder, { provide: APP_FILTER, useClass: EnvelopeFilter }],
})
class GatewayModule {}

export const gateway: ServiceDefinition = {
  name: 'gateway',
  config: ServiceConfig,
  module: GatewayModule,
  configure(app) {
    // Bodies pass as bytes, whatever their stated type: parsing here would round long numbers.
    const server = app.getHttpAdapter().getInstance();
    server.removeAllContentTypeParsers();
    server.addContentTypeParser(
      '*',
      { parseAs: 'buffer', bodyLimit: MIN_BROKER_PAYLOAD_BYTES },
      (_request, body, done) => done(null, body),
    );
  },
};
