import { Controller, Get, Post, Req, Res, UseFilters } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { type ApprovalState, CONFIRM_PATH, type Confirmation } from '#protocol';
import { Broker } from '#service-kit';
import { PageFilter } from '../pages/page.filter.js';
import { formOf, html, type Page, redirect, sendPage } from '../pages/page.js';
import { proofOf, signInFirst } from '../sign-in/person.js';

type Request = FastifyRequest<{ Params: { id: string } }>;

const ENDINGS: Record<Exclude<ApprovalState, 'pending'>, [title: string, text: string]> = {
  granted: ['Confirmed', 'Go back to your assistant, and tell it to go on.'],
  spent: ['Confirmed', 'Your confirmation has been used. It does not hold for another call.'],
  denied: ['Declined', 'It will not run.'],
  expired: ['This request has expired', 'Have your assistant make the call again, for a new link.'],
};

/** Shows a person the call that waits for them. Only their own POST decides it, never a fetch of the link. */
@Controller(`${CONFIRM_PATH}/:id`)
@UseFilters(PageFilter)
export class ConfirmController {
  constructor(private readonly broker: Broker) {}

  @Get()
  async show(@Req() request: Request, @Res() response: FastifyReply): Promise<void> {
    const [{ id }, proof] = [request.params, proofOf(request)];
    if (proof === undefined) {
      signInFirst(response);
      return;
    }
    sendPage(response, pageOf(await this.broker.ask('mesh.router.confirmation', { id, proof })));
  }

  @Post()
  async decide(@Req() request: Request, @Res() response: FastifyReply): Promise<void> {
    const [{ id }, proof] = [request.params, proofOf(request)];
    if (proof === undefined) {
      signInFirst(response);
      return;
    }
    const allow = formOf(request).decision === 'confirm';
    await this.broker.ask('mesh.router.decide_confirmation', { id, proof, allow });
    redirect(response, `${CONFIRM_PATH}/${id}`);
  }
}

function pageOf({ state, skill, user, call, expires_at }: Confirmation): Page {
  if (state !== 'pending') {
    const [title, text] = ENDINGS[state];
    return { title, body: html`<p><code>${skill}</code>: ${text}</p>` };
  }
  return {
    title: `Run ${skill}?`,
    body: html`<p>Your assistant asks to do this as ${user}. It has not run.</p>
      <pre>${call}</pre>
      <form method="post">
        <button name="decision" value="confirm">Confirm</button>
        <button name="decision" value="decline">Decline</button>
      </form>
      <p>This request ends on ${new Date(expires_at).toUTCString()}.</p>`,
  };
}
