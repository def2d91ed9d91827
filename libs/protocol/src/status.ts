/** What the routers can see of the mesh just now. A publisher is told of its own domains. */
export interface MeshStatus {
  routers: RouterStatus[];
  /** Those with a live skill that needs an executor. */
  domains: DomainStatus[];
  /** Absent when JetStream does not answer. */
  audit_stream?: AuditStreamStatus;
  /** Absent when JetStream does not answer. */
  stores?: StoreStatus[];
}

/** What the mesh keeps on the broker. Each is one stream or bucket, or several partitions. */
export type StoreName =
  | 'catalog'
  | 'files'
  | 'writes'
  | 'runs'
  | 'approvals'
  | 'connections'
  | 'attachments'
  | 'audit'
  | 'notices';

export interface StoreStatus {
  store: StoreName;
  bytes: number;
  /** Absent if it has none. */
  limit_bytes?: number;
}

export interface RouterStatus {
  /** Why it is not ready; empty when it is. */
  problems: string[];
  /** Of the versions that take calls. */
  open_breakers: OpenBreaker[];
  /** Absent if it was given none. */
  mesh_key_id?: string;
}

export interface OpenBreaker {
  skill: string;
  version: string;
}

export interface DomainStatus {
  domain: string;
  skills: number;
  /** `silent`: one is connected to the broker, but did not answer. */
  executor: 'answering' | 'silent' | 'absent';
}

export interface AuditStreamStatus {
  backlog_bytes: number;
  /** Absent when the stream has no limit. */
  limit_bytes?: number;
  /** The age of the oldest record that waits to be indexed. */
  lag_ms: number;
}
