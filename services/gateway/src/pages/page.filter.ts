import { type ArgumentsHost, Catch, type ExceptionFilter } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { localFailure } from '#client/delivery';
import { httpStatusOf, SkillbusError } from '#protocol';
import { signInFirst } from '../sign-in/person.js';
import { html, sendPage } from './page.js';

/** Shows a refusal as a page. A person whose sign-in has ended signs in again, and comes back. */
@Catch(SkillbusError)
export class PageFilter implements ExceptionFilter {
  catch({ body: error }: SkillbusError, host: ArgumentsHost): void {
    const response = host.switchToHttp().getResponse<FastifyReply>();
    if (error.reason?.kind === 'session_ended') {
      signInFirst(response);
      return;
    }
    sendPage(response, {
      title: 'That did not work',
      body: html`<p>${error.message}</p>`,
      status: httpStatusOf({ ...localFailure('BAD_REQUEST', error.message), error }),
    });
  }
}
