import { TransientMap } from './transient-map.js';

/** A set for members that come and go with each call, for the same reason as `TransientMap`. */
export class TransientSet<Member> extends TransientMap<Member, Member> {
  add(member: Member): void {
    this.set(member, member);
  }
}
