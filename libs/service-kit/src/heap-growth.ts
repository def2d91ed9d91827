// V8 lets a heap grow to four times what is in use before it collects the garbage. That is cheap
// speed as a rule. The flag belongs to the process, so this state does too.
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

const GROWTH_PERCENT = 10;
/** Fewer chunks than this leave too little garbage to matter. */
const CHUNKS_OF_A_LARGE_TRANSFER = 8;
const TRANSFER_GAP_MS = 10_000;

let isLimitedForGood = false;
let chunks = 0;
let transferEnd: NodeJS.Timeout | undefined;

export function limitHeapGrowth(): void {
  isLimitedForGood = true;
  setGrowth(GROWTH_PERCENT);
}

/**
 * Call it for each chunk of an attachment. A chunk's text is too large to be freed by a minor
 * collection if it is in use during one, so growth is limited for as long as chunks keep coming.
 */
export function limitHeapGrowthForChunk(): void {
  if (isLimitedForGood) return;
  transferEnd = transferEnd?.refresh() ?? setTimeout(endTransfer, TRANSFER_GAP_MS).unref();
  if (++chunks !== CHUNKS_OF_A_LARGE_TRANSFER) return;
  setGrowth(GROWTH_PERCENT);
  // V8 sets the heap's next limit only at the end of a collection.
  setFlagsFromString('--expose-gc');
  runInNewContext('gc()');
}

function endTransfer(): void {
  chunks = 0;
  if (!isLimitedForGood) setGrowth(0);
}

/** With 0, V8 decides. */
function setGrowth(percent: number): void {
  setFlagsFromString(`--heap-growing-percent=${percent}`);
}
