// The learner's side of the board. Nothing here is awaited by a verdict.
import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';
import { course } from '../../harness/course/course';
import { countPassed, failedSpecs, isOnWork } from '../../harness/course/verdict';
import { boardLimits } from '../../harness/limits';
import { UserError } from '../../harness/user-error';
import { chooseName, recallOwn, rememberOwn } from '../name';
import type { Session } from './session';

/** All that ever leaves the learner's machine. */
export interface Report {
  /** Random. It tells apart two learners with one name. */
  id: string;
  name: string;
  /** The open kata's id, and its counts. */
  kata: string;
  passed: number;
  total: number;
  /** The name of its first failing spec, once the work has begun. */
  failing?: string;
  /** The ids of the katas in which every spec passes. */
  green: string[];
  needsHelp: boolean;
}

type Standing = Pick<Report, 'kata' | 'passed' | 'total' | 'failing'>;

const whatIsSent =
  'The board gets your name, kata, counts, failing spec and help flag. Never code.';

/** Resolves with the status of the answer, or with undefined if there is none. */
export function sendReport(address: URL, report: Report): Promise<number | undefined> {
  return new Promise((resolve) => {
    const signal = AbortSignal.timeout(boardLimits.requestSeconds * 1000);
    (address.protocol === 'https:' ? https : http)
      .request(address, { method: 'POST', agent: false, signal }, (response) => {
        resolve(response.statusCode);
        response.destroy();
      })
      .on('error', () => resolve(undefined))
      .end(JSON.stringify(report));
  });
}

function troubleOf(status: number | undefined): string | undefined {
  if (status === 204) return undefined;
  if (status === 404) return 'No board has that address. Check it, and start again.';
  if (status === 400) return 'The board does not know this kata, or this version.';
  if (status === 429) return 'The board is full or busy. Still trying.';
  return 'The board is out of reach. Still trying.';
}

export class BoardClient extends EventEmitter<{ change: [] }> {
  #needsHelp = false;
  #trouble: string | undefined = 'Joining the board…';
  #standing: Standing | undefined;
  #hasNews = false;
  #wake = (): void => {};

  constructor(
    private readonly session: Session,
    private readonly address: URL,
    private readonly who: Pick<Report, 'id' | 'name'>,
  ) {
    super();
    session.on('verdict', () => this.#onVerdict());
    session.on('progress', () => this.#sendSoon());
    void this.#keepSending();
  }

  /** How things stand with the board, and what is sent to it. */
  lines(hasKeys: boolean): string[] {
    const help = this.#needsHelp ? 'You have asked for help: ? takes it back.' : '? asks for help.';
    const joined = `On the board as ${this.who.name}.`;
    const status = this.#trouble ?? (hasKeys ? `${help} ${joined}` : joined);
    return [status, whatIsSent];
  }

  toggleHelp(): void {
    this.#needsHelp = !this.#needsHelp;
    this.emit('change');
    this.#sendSoon();
  }

  #onVerdict(): void {
    const { kata, verdict } = this.session;
    const last = this.#standing?.kata === kata.id ? this.#standing : undefined;
    if (verdict && isOnWork(verdict)) {
      const failing = failedSpecs(verdict).at(0)?.name;
      const [passed, total] = [countPassed(verdict), verdict.specs.length];
      this.#standing = { kata: kata.id, passed, total, failing };
      if (this.#needsHelp && last?.failing && !failing) this.toggleHelp();
    } else if (!last || verdict?.status === 'not-started') {
      // Otherwise the last report stands, so that a half-typed line is not shown as lost work.
      this.#standing = { kata: kata.id, passed: 0, total: verdict?.specs.length ?? 0 };
    }
    this.#sendSoon();
  }

  #sendSoon(): void {
    this.#hasNews = true;
    this.#wake();
  }

  /** One request at a time, so that reports arrive in order and never pile up. */
  async #keepSending(): Promise<never> {
    for (;;) {
      if (!this.#hasNews) {
        await new Promise<void>((resolve) => {
          this.#wake = resolve;
          setTimeout(resolve, boardLimits.repeatSeconds * 1000);
        });
      }
      this.#hasNews = false;
      if (!this.#standing) continue;
      const green = course()
        .katas.filter((kata) => this.session.isGreen(kata))
        .map(({ id }) => id);
      const report = { ...this.who, ...this.#standing, green, needsHelp: this.#needsHelp };
      const trouble = troubleOf(await sendReport(this.address, report));
      if (trouble !== this.#trouble) {
        this.#trouble = trouble;
        this.emit('change');
      }
      await sleep(boardLimits.reportGapMs);
    }
  }
}

/** Asks for a name, unless this learner has joined this board before. */
export async function joinBoard(
  session: Session,
  typed: string,
  givenName: string | undefined,
): Promise<BoardClient> {
  const address = URL.parse(typed.includes('://') ? typed : `http://${typed}`);
  if (!address || !/^https?:$/.test(address.protocol) || address.pathname === '/') {
    throw new UserError(
      `${JSON.stringify(typed)} is not a board's address. Copy all of it from the projector.`,
    );
  }
  const last = recallOwn('joined.json');
  const known = last.address === address.href ? last : {};
  const question = `${whatIsSent}\nA name for the teacher to find you by: `;
  const name = await chooseName(givenName, known.name, question);
  const id = typeof known.id === 'string' ? known.id : randomUUID();
  rememberOwn('joined.json', { address: address.href, id, name });
  return new BoardClient(session, address, { id, name });
}
