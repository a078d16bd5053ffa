// Taken at load, before any spec can put fake timers in their place.
export const realImmediate: typeof setImmediate = setImmediate;
export const realTimeout: typeof setTimeout = setTimeout;
export const realInterval: typeof setInterval = setInterval;
export const realClearInterval: typeof clearInterval = clearInterval;
export const realMicrotask: typeof queueMicrotask = queueMicrotask;

/** Not `performance.now()`: on Node 20 that reads `process.hrtime`, which may be faked. */
export function realMs(): number {
  return process.uptime() * 1000;
}

export function cpuMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}
