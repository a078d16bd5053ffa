/** A problem that the user can put right. It is shown as its message, with no stack trace. */
export class UserError extends Error {
  constructor(message: string) {
    super(message);
    this.stack = message;
  }
}
