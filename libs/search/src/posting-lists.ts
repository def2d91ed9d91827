import { type Postings, slotOf } from './postings.js';

/** Below this length, a typed array's own overhead outweighs what it saves. */
const LONG = 32;
const GROWTH = 1.25;

/** Four bytes a posting, outside the heap that the collector has to walk. */
class LongList {
  private room: Uint32Array;
  private length: number;

  constructor(postings: number[]) {
    this.room = Uint32Array.from(postings);
    this.length = postings.length;
  }

  get postings(): Uint32Array {
    return this.room.subarray(0, this.length);
  }

  add(posting: number): void {
    if (this.length === this.room.length) {
      const larger = new Uint32Array(Math.ceil(this.length * GROWTH));
      larger.set(this.room);
      this.room = larger;
    }
    this.room[this.length++] = posting;
  }

  removeAt(place: number): void {
    this.room.copyWithin(place, place + 1, this.length--);
  }
}

/** Every term's postings. Most terms have one skill and a few have most, so each has its own form. */
export class PostingLists {
  private readonly lists = new Map<string, number | number[] | LongList>();

  /** Holds until the next change. */
  of(key: string): Postings {
    const list = this.lists.get(key) ?? [];
    if (list instanceof LongList) return list.postings;
    return typeof list === 'number' ? [list] : list;
  }

  add(key: string, posting: number): void {
    const list = this.lists.get(key) ?? [];
    if (list instanceof LongList) list.add(posting);
    // Unlike `push`, `concat` makes no room for sixteen more.
    else this.store(key, ([] as number[]).concat(list, posting));
  }

  remove(key: string, slot: number): void {
    const list = this.lists.get(key);
    const postings = this.of(key);
    const place = postings.findIndex((posting) => slotOf(posting) === slot);
    if (list instanceof LongList && postings.length > LONG) list.removeAt(place);
    else this.store(key, Array.from(postings).toSpliced(place, 1));
  }

  private store(key: string, postings: number[]): void {
    const [first, second] = postings;
    if (first === undefined) this.lists.delete(key);
    else if (second === undefined) this.lists.set(key, first);
    else this.lists.set(key, postings.length < LONG ? postings : new LongList(postings));
  }
}
