import { expect, jest, test } from '@jest/globals';
import { createAutosave } from './autosave';

const nextTurn = () => new Promise((resolve) => setImmediate(resolve));

/** An autosave whose saves stay under way until the test ends them. */
function setUp() {
  const texts: string[] = [];
  const open: { resolve: () => void; reject: (error: Error) => void }[] = [];
  const save = (text: string) => {
    texts.push(text);
    return new Promise<void>((resolve, reject) => open.push({ resolve, reject }));
  };
  const endSave = async (error?: Error) => {
    expect(open).toHaveLength(1);
    const [{ resolve, reject }] = open.splice(0);
    if (error) reject(error);
    else resolve();
    await nextTurn();
  };
  const onError = jest.fn();
  return { ...createAutosave(save, onError), texts, endSave, onError };
}

test('holds edits back during a save, and then saves the latest', async () => {
  const { edit, texts, endSave } = setUp();
  edit('a');
  edit('ab');
  edit('abc');
  await nextTurn();
  expect(texts).toEqual(['a']);

  await endSave();
  expect(texts).toEqual(['a', 'abc']);

  edit('abcd');
  await endSave();
  await endSave();
  expect(texts).toEqual(['a', 'abc', 'abcd']);
});

test('reports a failure, and saves an edit that comes later', async () => {
  const { edit, texts, endSave, onError } = setUp();
  const error = new Error('offline');
  edit('first');
  await endSave(error);
  expect(onError.mock.calls).toEqual([[error]]);

  edit('later');
  expect(texts).toEqual(['first', 'later']);
});

test('saves an edit that was waiting when a save failed', async () => {
  const { edit, texts, endSave } = setUp();
  edit('old');
  edit('new');

  await endSave(new Error('offline'));
  expect(texts).toEqual(['old', 'new']);
});

test('flush resolves only when the edit that was waiting is saved too', async () => {
  const { edit, flush, endSave } = setUp();
  const onFlushed = jest.fn();
  edit('one');
  edit('two');
  void flush().then(onFlushed);

  await endSave();
  expect(onFlushed).not.toHaveBeenCalled();

  await endSave();
  expect(onFlushed).toHaveBeenCalled();
});

test('flush saves a text again after its save has failed', async () => {
  const { edit, flush, texts, endSave } = setUp();
  edit('draft');
  await endSave(new Error('offline'));

  void flush();
  await nextTurn();
  expect(texts).toEqual(['draft', 'draft']);
});
