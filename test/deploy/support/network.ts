import { randomInt } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** A loopback address for each container, so that all keep their real ports, and their names. */
export class Network {
  readonly hostsFile: string;
  private readonly prefix = `127.${randomInt(1, 255)}.${randomInt(1, 255)}`;
  private readonly addresses = new Map<string, string>();
  private readonly names = new Map<string, string>();

  constructor(folder: string) {
    this.hostsFile = join(folder, 'hosts');
    this.name('localhost', '127.0.0.1');
  }

  addressOf(owner: string): string {
    const address = this.addresses.get(owner) ?? `${this.prefix}.${this.addresses.size + 1}`;
    this.addresses.set(owner, address);
    return address;
  }

  name(host: string, address: string): void {
    if (this.names.get(host) === address) return;
    this.names.set(host, address);
    writeFileSync(this.hostsFile, [...this.names].map(([name, ip]) => `${ip} ${name}\n`).join(''));
  }
}

/** The one change made to what is deployed: a container's own addresses become its address here. */
export function confineTo(address: string, text: string): string {
  return text.replace(/\b(0\.0\.0\.0|127\.0\.0\.1)\b/g, address);
}
