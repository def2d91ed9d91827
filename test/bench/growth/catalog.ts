import { existsSync } from 'node:fs';
import { cp, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import pRetry from 'p-retry';
import { jetstreamManager } from '@nats-io/jetstream';
import { AUDIT_STREAM } from '#mesh-state';
import { eventually, TestMesh } from '../../support/index.js';
import { repeat } from '../../support/skill.js';
import { type GeneratedSkill, generateSkill, permissionFor } from './contracts.js';
import { say } from './figures.js';

export interface Size {
  skills: number;
  keys: number;
}

interface FilledCatalog {
  /** For a `TestMesh` to start with. */
  brokerData: string;
  skills: GeneratedSkill[];
  keys: string[];
}

const FILLING_WIDTH = 4;
/** Filling takes minutes, which one stall of the machine should not waste. */
const RETRIES = { retries: 3 };

/** Generated skills and keys, from an earlier run if the folder has them. */
export async function filledCatalog(size: Size, keptIn: string): Promise<FilledCatalog> {
  const skills = Array.from({ length: size.skills }, (_, number) => generateSkill(number));
  const brokerData = join(keptIn, `${size.skills}-skills-${size.keys}-keys`);
  const keysFile = join(brokerData, 'keys.json');
  if (!existsSync(keysFile)) {
    await writeFile(keysFile, JSON.stringify(await fill(brokerData, skills, size.keys)));
  }
  return { brokerData, skills, keys: JSON.parse(await readFile(keysFile, 'utf8')) as string[] };
}

/** Leaves the broker's data in `target`, and gives the keys. */
async function fill(target: string, skills: GeneratedSkill[], keyCount: number): Promise<string[]> {
  say(`Publishing ${skills.length} skills and creating ${keyCount} keys`);
  const mesh = await TestMesh.start();
  try {
    await repeat(skills.length, FILLING_WIDTH, (number) =>
      pRetry(() => mesh.admin.request('publish', { source: skills[number]!.source }), RETRIES),
    );
    const keys = await repeat(keyCount, FILLING_WIDTH, (key) =>
      pRetry(
        () => mesh.keyFor({ permissions: permissionsOf(key, keyCount, skills.length) }),
        RETRIES,
      ),
    );
    await indexed(mesh);
    await mesh.brokers[0]!.stop();
    await cp(join(mesh.folder, 'broker-1'), target, { recursive: true });
    return keys;
  } finally {
    await mesh.stop();
  }
}

export async function indexed({ inside }: TestMesh): Promise<void> {
  const { streams } = await jetstreamManager(inside);
  await eventually(async () => (await streams.info(AUDIT_STREAM)).state.messages === 0);
}

function permissionsOf(key: number, keyCount: number, skillCount: number): string[] {
  const permissions = new Set<string>();
  for (let number = key; number < skillCount; number += keyCount) {
    permissions.add(permissionFor(number));
  }
  return [...permissions];
}
