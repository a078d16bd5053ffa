import { here, isProbed, type Where } from '../support';
import { together } from './places';

/** Notes the line that first changes something of the caller's. */
export class Changes {
  where: Where | undefined;

  /** What to give the answer in place of `value`. */
  watch<T extends object>(value: T): T {
    if (!isProbed()) return value;
    const note = (): unknown => (this.where ??= together('Your code changed it here:', here()));
    return new Proxy(value, {
      defineProperty: (...args) => (note(), Reflect.defineProperty(...args)),
      deleteProperty: (...args) => (note(), Reflect.deleteProperty(...args)),
    });
  }
}
