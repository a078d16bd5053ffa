// The contract of kata 19, as rules over what the fake server saw.
import {
  endingOf,
  expectFailure,
  expectNothingLeft,
  expectRefusal,
  introduced,
  isLate,
  isOnTime,
  resultOf,
  rule,
  show,
} from '../support';
import { failureOf, isFailing } from './fake-work';
import type { FakeServer, Refresh, Request, Run, Try } from './token-refresh';

export function expectContractKept({ server, played }: Run): void {
  resultOf(played);
  for (const request of server.requests.values()) expectFewTries(request);
  for (const refresh of server.refreshes) expectNeeded(refresh, server);
  for (const request of server.requests.values()) expectServed(request, server);
  expectNothingLeft(played);
}

function triesAllowed({ tries }: Request): number {
  return tries[0]?.reply?.status === 401 ? 2 : 1;
}

function expectFewTries(request: Request): void {
  const { name, tries } = request;
  const [last, extra] = tries.slice(triesAllowed(request) - 1);
  rule(
    extra === undefined,
    `Request ${name} was sent ${tries.length} times. Only a 401 earns another try, and only one.`,
    extra &&
      introduced(
        'Your code went on from the last try here, and sent one more here:',
        last.sequel,
        extra.line,
      ),
  );
}

function expectNeeded({ row, start, objection, where }: Refresh, server: FakeServer): void {
  const requests = [...server.requests.values()];
  const victim = requests.find(({ tries }) => tries[1]?.reply?.status === 401);
  rule(
    objection === undefined,
    `At ${start} ms ${row.label} began, though ${objection}. Each refresh revokes the tokens ` +
      `before it${victim ? `, and request ${victim.name} was refused twice` : ''}.`,
    where,
  );
  rule(
    requests.some(({ madeAt, tries }) => isOnTime(start, madeAt) || isOnTime(start, tries[0]?.end)),
    `At ${start} ms ${row.label} began, but no request had just been made, or refused for the ` +
      'first time. A refresh starts when a request comes to need it.',
    row,
  );
}

/** Follows one request from its call to its end. */
function expectServed(request: Request, server: FakeServer): void {
  const { name, madeAt, tries, call } = request;
  tries.forEach((sent, index) => expectWellSent(name, sent, tries[index - 1], madeAt, server));

  const last = tries.at(-1);
  if (!last || tries.length < triesAllowed(request)) {
    return expectRefreshFailure(request, last?.end, server);
  }
  if (!last.reply) {
    expectFailure(call, failureOf(last.work), `That is how the server failed request ${name}.`);
  } else if (last.reply.status === 401) {
    expectRefusal(call, 'SignedOutError', `Request ${name} was refused twice.`);
  } else {
    rule(
      call.value === last.reply,
      () =>
        `Request ${name} should resolve with its reply, ${show(last.reply)}. It ${endingOf(call)}`,
      call,
    );
  }
  rule(!isLate(call.at, last.end), `Request ${name} settled long after its reply came.`, call);
}

/** The refreshes that a request could wait for, if it needed a token at that time. */
function openAt(time: number, { refreshes }: FakeServer): Refresh[] {
  return refreshes.filter(({ start, end }) => !isLate(start, time) && time <= end);
}

function expectWellSent(
  name: string,
  { start, token, where, line, caller }: Try,
  refused: Try | undefined,
  madeAt: number,
  server: FakeServer,
): void {
  const neededAt = refused?.end ?? madeAt;
  const sent = (): string =>
    `At ${start} ms request ${name} was sent${refused ? ' again' : ''} with ${show(token)}`;
  const waited = openAt(neededAt, server).filter(({ work }) => !isFailing(work));
  const underWay = server.refreshes.find((each) => each.start < start && start < each.end);
  // Only a first try that is sent at once may ignore a refresh that is under way.
  const edge = refused || isLate(start, neededAt) ? 'start' : 'end';
  const newest = server.tokens.findLastIndex((each) => each[edge] < start);

  if (token === refused?.token) {
    const ended = server.refreshes.findLast(({ end }) => neededAt <= end && end <= start);
    const lead = `When ${ended?.row.label} had ended, your code ran up to here, and sent the request here:`;
    rule(
      false,
      `${sent()}, which had just been refused.`,
      ended ? introduced(lead, ended.sequel, line) : where,
    );
  }
  rule(
    !(refused && underWay),
    () =>
      `${sent()}, while ${underWay?.row.label} was about to revoke that token. A second try is the last.`,
    where,
  );
  rule(
    server.tokens.findIndex(({ value }) => value === token) >= newest,
    () => `${sent()}, though the newest token was ${show(server.tokens[newest].value)}.`,
    where,
  );
  rule(
    isOnTime(start, neededAt) || waited.some(({ end }) => isOnTime(start, end)),
    () =>
      `${sent()}. It was ready at ${neededAt} ms, and may wait only for the refresh that is under way ` +
      'then. If that fails, so does the request.',
    caller,
  );
}

/** A request that stopped short can only have been waiting for a refresh that failed. */
function expectRefreshFailure(
  { name, madeAt, call }: Request,
  refusedAt: number | undefined,
  server: FakeServer,
): void {
  const neededAt = refusedAt ?? madeAt;
  const isItsFailure = ({ work }: Refresh): boolean =>
    call.status === 'rejected' && isFailing(work) && Object.is(failureOf(work), call.reason);
  const failed = openAt(neededAt, server).filter(({ work }) => isFailing(work));
  const heard = failed.findLast(isItsFailure);
  if (heard) {
    rule(!isLate(call.at, heard.end), `Request ${name} failed long after its refresh had.`, call);
    return;
  }
  if (failed.length > 0) {
    expectFailure(call, failureOf(failed[0].work), `Request ${name} needed a refresh that failed.`);
  }
  const old = server.refreshes.findLast(isItsFailure);
  rule(
    !old,
    `Request ${name} needed a token at ${neededAt} ms, and no refresh was tried. It was given the ` +
      `failure of ${old?.row.label}, from ${old?.end} ms. What is left of a refresh once it has failed?`,
    old?.row,
  );
  rule(
    false,
    `Request ${name} was ${refusedAt === undefined ? 'never sent' : 'refused once, and not sent again'}. It ${endingOf(call)}`,
    call,
  );
}
