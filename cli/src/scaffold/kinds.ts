export const KINDS = ['typescript', 'javascript', 'python', 'job', 'http', 'instructions'] as const;

export type Kind = (typeof KINDS)[number];
