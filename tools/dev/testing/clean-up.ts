import { afterAll } from '@jest/globals';
import { stopAll } from './processes';
import { removeFolders } from './workspace';

afterAll(() => {
  stopAll();
  removeFolders();
});
