// It passes each result through more promises, so a report comes many microtasks later. Await the
// promise of watch, or an Async advance, however many there are.
import { performance } from 'node:perf_hooks';
import type { MonitorOptions, Watch } from 'katas/17-slow-call-monitor/slow-call-monitor';

export function createMonitor(options: MonitorOptions): Watch {
  const { clock = performance, slowMs, onSlow, stuckMs, onStuck } = options;
  return async (name, call) => {
    const start = clock.now();
    const warn = (): void => onStuck?.({ name, ms: clock.now() - start });
    const timer = stuckMs ? setTimeout(warn, stuckMs) : undefined;
    try {
      return await call();
    } finally {
      clearTimeout(timer);
      const ms = clock.now() - start;
      // Stands for the logging and metrics that real code wraps round a call.
      for (let layer = 0; layer < 120; layer++) await Promise.resolve();
      if (ms >= slowMs) onSlow({ name, ms });
    }
  };
}
