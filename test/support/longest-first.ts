import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** A long file that starts late would leave the other workers idle at the end. */
const LONGEST = [
  'test/deploy/lifecycle.',
  'test/package/',
  'test/deploy/image.',
  'test/docs/examples.',
  'test/load/',
  'test/console/',
  'test/deploy/',
  'test/conformance/',
  'test/e2e/audit.',
  'test/e2e/real-schemas.',
  '/simulation.property.',
];

/** Without the times of an earlier run, Vitest can only guess from the size of a file. */
export class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    return (await super.sort(files)).sort((a, b) => rankOf(a) - rankOf(b));
  }
}

function rankOf({ moduleId }: TestSpecification): number {
  const index = LONGEST.findIndex((part) => moduleId.includes(part));
  return index === -1 ? LONGEST.length : index;
}
