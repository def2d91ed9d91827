import { Controller } from '@nestjs/common';
import { type Actor, isAdmin, Operation } from '#mesh-state';
import { type OutputOf, type ParsedRequest, type SignIn, SkillbusError } from '#protocol';
import { pageOf } from '#service-kit';
import { isNamed, SignIns } from './sign-ins.service.js';

/** An admin sees every sign-in, and a person in the console their own. */
@Controller()
export class SignInsController {
  constructor(private readonly signIns: SignIns) {}

  @Operation('sign_ins.list')
  async list(
    actor: Actor,
    { user, ...paging }: ParsedRequest<'sign_ins.list'>,
  ): Promise<OutputOf<'sign_ins.list'>> {
    const visible = await this.visibleTo(actor);
    const wanted = visible.filter((each) => user === undefined || isNamed(each, user));
    const { items, next } = pageOf(wanted, paging, ({ id }) => id);
    return { sign_ins: items, next };
  }

  @Operation('sign_ins.revoke')
  async revoke(
    actor: Actor,
    { sign_in: reference }: ParsedRequest<'sign_ins.revoke'>,
  ): Promise<OutputOf<'sign_ins.revoke'>> {
    const visible = await this.visibleTo(actor);
    const meant = visible.filter((each) => each.id === reference || isNamed(each, reference));
    if (meant.length === 0) {
      throw SkillbusError.of(
        'NOT_FOUND',
        'No sign-in has that id or person. It may have ended. List the sign-ins to find it.',
      );
    }
    await Promise.all(meant.map(({ id }) => this.signIns.end(id, actor)));
    return { sign_ins: meant };
  }

  private async visibleTo({ key }: Actor): Promise<SignIn[]> {
    const active = await this.signIns.active();
    return active.filter(({ caller }) => isAdmin(key) || caller.id === key.caller.id);
  }
}
