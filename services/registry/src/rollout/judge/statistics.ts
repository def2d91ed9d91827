/**
 * Likelihood ratios: how many times better a claim explains the counts than its opposite does.
 * If the claim is false, the chance that its ratio ever reaches K is at most 1/K, however often
 * one looks (Ville's inequality). Each ratio is averaged over a few sizes of effect, which keeps
 * that guarantee and spares us from guessing the size.
 */

/** Of some calls, those that were bad in the way in question. */
export interface Sample {
  bad: number;
  calls: number;
}

const ODDS_ABOVE = [2, 4, 10, 50];
const FRACTIONS_BELOW = [0, 0.25, 0.5, 0.75];
const TIMES_WORSE = [2, 5, 25, 1000];

export function rateOf({ bad, calls }: Sample): number {
  return calls === 0 ? 0 : bad / calls;
}

export function pool(first: Sample, second: Sample): Sample {
  return { bad: first.bad + second.bad, calls: first.calls + second.calls };
}

/** Much like multiplying a small rate, but a large one never passes 1. */
export function multiplyOdds(rate: number, factor: number): number {
  return (factor * rate) / (factor * rate + 1 - rate);
}

/** The evidence that the true rate is above `limit`. */
export function evidenceAbove(sample: Sample, limit: number): number {
  if (rateOf(sample) <= limit) return 0;
  const claims = ODDS_ABOVE.map((factor) => logLikelihood(sample, multiplyOdds(limit, factor)));
  return meanRatio(claims, logLikelihood(sample, limit));
}

/** The evidence that the true rate is below `limit`. */
export function evidenceBelow(sample: Sample, limit: number): number {
  if (rateOf(sample) >= limit) return 0;
  const claims = FRACTIONS_BELOW.map((fraction) => logLikelihood(sample, limit * fraction));
  return meanRatio(claims, logLikelihood(sample, limit));
}

/**
 * The evidence that the suspect's rate is higher than the other's. Their common rate is estimated
 * from the counts, so here the guarantee is approximate.
 */
export function evidenceWorse(suspect: Sample, other: Sample): number {
  if (other.calls === 0 || rateOf(suspect) <= rateOf(other)) return 0;
  const both = pool(suspect, other);
  const claims = TIMES_WORSE.map((times) => {
    const otherRate = both.bad / (times * suspect.calls + other.calls);
    const suspectRate = Math.min(1, times * otherRate);
    return logLikelihood(suspect, suspectRate) + logLikelihood(other, otherRate);
  });
  return meanRatio(claims, logLikelihood(both, rateOf(both)));
}

function logLikelihood({ bad, calls }: Sample, rate: number): number {
  const good = calls - bad;
  // Zero times the logarithm of zero is zero here, not NaN.
  return (bad > 0 ? bad * Math.log(rate) : 0) + (good > 0 ? good * Math.log1p(-rate) : 0);
}

function meanRatio(logClaims: number[], logOpposite: number): number {
  const total = logClaims.reduce((sum, claim) => sum + Math.exp(claim - logOpposite), 0);
  return total / logClaims.length;
}
