// It reads the clock more often. So a clock should tell the time whenever it is asked, and not hand
// out a list of readings or count them.
import { performance } from 'node:perf_hooks';
import type { MonitorOptions, Watch } from 'katas/17-slow-call-monitor/slow-call-monitor';

export function createMonitor(options: MonitorOptions): Watch {
  const { clock = performance, slowMs, onSlow, stuckMs, onStuck } = options;
  const createdAt = clock.now();
  const isBroken = (): boolean => Number.isNaN(clock.now() - createdAt);
  return async (name, call) => {
    if (isBroken()) return call();
    const start = clock.now();
    const warn = (): void => onStuck?.({ name, ms: clock.now() - start });
    const timer = stuckMs ? setTimeout(warn, stuckMs) : undefined;
    try {
      return await call();
    } finally {
      clearTimeout(timer);
      if (clock.now() - start >= slowMs) onSlow({ name, ms: clock.now() - start });
    }
  };
}
