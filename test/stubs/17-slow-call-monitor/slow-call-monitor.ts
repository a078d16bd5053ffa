// This code is given, and it is right. Write its tests in slow-call-monitor.test.ts.
import { performance } from 'node:perf_hooks';

export interface Clock {
  now(): number;
}

export interface Report {
  name: string;
  ms: number;
}

export interface MonitorOptions {
  /** By default, the `performance` of node:perf_hooks. */
  clock?: Clock;
  slowMs: number;
  onSlow: (report: Report) => void;
  /** Without this, no call counts as stuck. */
  stuckMs?: number;
  onStuck?: (report: Report) => void;
}

export type Watch = <T>(name: string, call: () => Promise<T>) => Promise<T>;

/** Times calls, and reports those that are slow or stuck. The contract is in README.md. */
export function createMonitor(options: MonitorOptions): Watch {
  const { clock = performance, slowMs, onSlow, stuckMs, onStuck } = options;
  return async (name, call) => {
    const start = clock.now();
    const soFar = (): Report => ({ name, ms: clock.now() - start });
    const timer = stuckMs ? setTimeout(() => onStuck?.(soFar()), stuckMs) : undefined;
    try {
      return await call();
    } finally {
      clearTimeout(timer);
      const report = soFar();
      if (report.ms >= slowMs) onSlow(report);
    }
  };
}
