/** Kubernetes objects, as far as the tests read them. */
export interface Resource<Spec = unknown> {
  kind: string;
  metadata: {
    name: string;
    namespace?: string;
    uid?: string;
    labels?: Record<string, string>;
    annotations?: Record<string, string>;
    deletionTimestamp?: string;
  };
  spec: Spec;
  data?: Record<string, string>;
  status?: { phase?: string };
}

export type Pod = Resource<PodSpec>;
export type Workload = Resource<{ replicas?: number; template: Pod }>;
export type Service = Resource<{ clusterIP?: string; selector: Record<string, string> }>;

export interface PodSpec {
  initContainers?: PodContainer[];
  containers: PodContainer[];
  volumes?: Volume[];
  serviceAccountName?: string;
  hostname?: string;
  subdomain?: string;
  restartPolicy?: string;
  terminationGracePeriodSeconds?: number;
}

export interface PodContainer {
  name: string;
  image: string;
  command?: string[];
  args?: string[];
  env?: Variable[];
  ports?: { name: string; containerPort: number }[];
  volumeMounts?: { name: string; mountPath: string; readOnly?: boolean }[];
  startupProbe?: Action;
  readinessProbe?: Action;
  livenessProbe?: Action;
  lifecycle?: { preStop?: Action };
}

export interface Variable {
  name: string;
  value?: string;
  valueFrom?: { secretKeyRef?: { name: string; key: string }; fieldRef?: { fieldPath: string } };
}

export interface Action {
  exec?: { command: string[] };
  httpGet?: { path: string; port: string };
}

export interface Item {
  key: string;
  path: string;
}

export interface Volume {
  name: string;
  configMap?: { name: string };
  secret?: { secretName: string; items?: Item[] };
  projected?: {
    sources: { secret?: { name: string; items: Item[] }; serviceAccountToken?: object }[];
  };
  persistentVolumeClaim?: { claimName: string };
}

export function componentOf({ metadata }: Resource): string | undefined {
  return metadata.labels?.['app.kubernetes.io/component'];
}

export function selects(selector: Record<string, string>, { metadata }: Resource): boolean {
  return Object.entries(selector).every(([name, value]) => metadata.labels?.[name] === value);
}
