const WIDTH = 20;

export function bar(percent: number): string {
  return '█'.repeat(Math.ceil((percent / 100) * WIDTH)).padEnd(WIDTH, '·');
}
