// A failed task hands on its slot like any other. The queue is cleared later in that same turn.
export async function runPool<T>(
  tasks: readonly (() => Promise<T>)[],
  limit: number,
): Promise<T[]> {
  if (limit !== Infinity && (!Number.isInteger(limit) || limit < 1)) {
    throw new RangeError('bad limit');
  }
  const queue: (() => void)[] = [];
  const startNext = (): void => queue.shift()?.();
  const results = tasks.map((task) =>
    new Promise<void>((start) => queue.push(start)).then(task).finally(startNext),
  );
  for (let slot = 0; slot < Math.min(limit, tasks.length); slot++) startNext();
  return Promise.all(results).finally(() => (queue.length = 0));
}
