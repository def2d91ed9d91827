/** The time since the run began, so that a violation can be placed among the faults. */
export function clock(): string {
  return `${process.uptime().toFixed(2)} s`;
}
