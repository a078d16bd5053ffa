// It waits with setInterval, which it clears at the first tick, and never calls setTimeout.
import { performance } from 'node:perf_hooks';
import type { MonitorOptions, Watch } from 'katas/17-slow-call-monitor/slow-call-monitor';

export function createMonitor(options: MonitorOptions): Watch {
  const { clock = performance, slowMs, onSlow, stuckMs, onStuck } = options;
  return <T>(name: string, call: () => Promise<T>) => {
    const start = clock.now();
    const interval = stuckMs ? setInterval(warn, stuckMs) : undefined;

    function warn(): void {
      clearInterval(interval);
      onStuck?.({ name, ms: clock.now() - start });
    }

    return new Promise<T>((adopt) => adopt(call())).finally(() => {
      clearInterval(interval);
      const ms = clock.now() - start;
      if (ms >= slowMs) onSlow({ name, ms });
    });
  };
}
