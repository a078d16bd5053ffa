// Every limit, with its reason. None that can lower a score counts wall time: they count CPU time,
// turns, or the delays that code asked for, so neither load nor a breakpoint changes a verdict.

export const answerLimits = {
  /** Thirty times the longest reference. */
  characters: 200_000,
  /** How many are kept in memory: those of a class of 300, on every kata. */
  fingerprints: 7000,
  /** One turn of the event loop. A right answer needs a few ms. */
  turnCpuMs: 1000,
  /** One spec, with its threads. The costliest takes a right answer about 100 ms. */
  specCpuMs: 3000,
  /** One call that never returns, which only the end of its process can stop. */
  stuckCpuMs: 5000,
  /** An answer that has run away is given no further spec after this, so that it is red in 10 s. */
  runawayKataCpuMs: 5000,
  /** Once an answer has run away, its later specs get this share of each budget. */
  suspectShare: 0.1,
  /** Growth in one turn. It is below the heap's limit, so that the loop can be named. */
  turnGrowthMb: 200,
  heapMb: 256,
  /** In one call of the answer. More than this is a poll that will never end. */
  turns: 5000,
  /** The real sleep that one call may ask for, where the timers are real. */
  realDelayMs: 1500,
  /** `Atomics.wait` uses no CPU time, so the waits that it asks for are added up. */
  blockedMs: 2000,
  /** No spec needs more than three. */
  threadsPerSpec: 30,
  /** Round trips to a worker that still has a timer set. Each takes a turn of both threads. */
  workerReports: 2000,
  /** Of `console` output in one spec: enough to debug by, and a flood costs nothing. */
  outputLines: 20,
  outputLineLength: 200,
};

/** For the learner's tests in a test kata, beside `answerLimits`. */
export const trialLimits = {
  /** All the runs of one test file together. A good file needs about 100 ms a round. */
  cpuMs: 5000,
  /** Where points are given, tests must repeat their result, so that a guess earns nothing. */
  gradedRounds: 3,
  /** Each fake timer that an async advance fires takes a turn. More is a chain without end. */
  turnsPerTest: 20_000,
  /** A real timer this short only waits for the next turn. A longer one is a real wait. */
  realTimerMs: 1,
  /** The real time that a test may let pass in such short waits, or by reading a clock. */
  realMsPerTest: 50,
  /** A busy machine can hold a process up this long. Tests that read a real clock must bear it. */
  stallMs: 250,
};

export const judgeLimits = {
  /** A judge process keeps the code of every answer that it has run. */
  runsPerProcess: 50,
  /** A process that gets no CPU time for this long is stopped, and its answer is not judged. */
  starvedSeconds: 60,
  /** How often an answer is tried when the machine, and not the answer, cuts its run short. */
  tries: 2,
  /** A type check is a courtesy, and one that takes this long is dropped. */
  typeCheckSeconds: 30,
};

export const copyingLimits = {
  /** Code shorter than this, beyond the stub, has so few right forms that honest answers match. */
  ownTokens: 50,
  /** So many tokens in a row that the stub has too were given, and not written. */
  run: 8,
  /** What more students than this share is likelier the obvious answer than a ring of copies. */
  students: 5,
};

export const traceLimits = {
  /** Of a longer run, the steps that lead to the fault are kept. Nobody reads more by hand. */
  steps: 2000,
  stepsAfterFault: 100,
  /** Code that still sets timers after so many, with no work left to wait for, is polling. */
  wakings: 1000,
  /** A script is stopped after so many steps or seconds, since it may never end by itself. */
  scriptSteps: 2000,
  scriptSeconds: 10,
};

/** How much is shown. None of these changes a verdict. */
export const viewLimits = {
  /** Of the learner's lines, for one place. More would not fit an editor's panel. */
  quotedLines: 2,
  /** Of the turn in which things raced. They take the chart's place in that panel. */
  raceSteps: 8,
  /** Of Jest's own words on a failed matcher, which can quote a value of any size. */
  matcherCharacters: 600,
  /** Of a list in a trace, so that a variable fits on one line. */
  items: 6,
  /** Kept with a failure. Code that runs away can make thousands. */
  timelineRows: 500,
  /** A chart must leave room for its cause on the screen. A page can be scrolled. */
  terminalChartLines: 14,
  pageChartLines: 30,
  /** In each list that `grade` prints. The report has the rest. */
  listedNotes: 10,
  /** In the report, a longer list starts folded, so that it does not bury the others. */
  unfoldedConcerns: 20,
  /** More than one class can go through. */
  mostFailedSpecs: 15,
};

/** What `npm run prove` holds each kata to. */
export const lessonLimits = {
  /** "About 120 words", with some room. */
  contractWords: 140,
  /** Five minutes, at 130 words a minute: code is slow to read. What is folded away is not counted. */
  words: 650,
  /** Four titles have to fit one line of the screen. */
  stepTitleLength: 18,
};

export const nameLimits = {
  /** Of the name under which a learner hands in, or joins a board. Room for any full name. */
  characters: 100,
  /** At four bytes each, these fit well within the 255 bytes of a file's name. */
  inFileName: 40,
};

export const gradingLimits = {
  /** In a download, or in one student's archives. A starter with its packages has about 10,000. */
  entries: 1_000_000,
  /** One archive that is held in memory: a zip within another, or a tar once it is unpacked. */
  archiveMb: 200,
  /** All of one student's archives, so that a small file cannot unpack without end. */
  unpackedMb: 500,
  archives: 100,
  /** A zip of a zip is a common slip. Any deeper, and it may be one that holds itself. */
  archiveDepth: 3,
  folderDepth: 30,
  /** Folders round the whole class, as left by unpacking a download and moving it. */
  wrappers: 3,
  /** More folders and archives than this are students, not downloads, and are not opened twice. */
  downloads: 20,
  /** Files that are read to choose one kata's answer. */
  candidates: 20,
  /** On one student's files. More would not be read. */
  notes: 30,
  /** A spreadsheet may put lines of its own above a gradebook's header. */
  linesAboveHeader: 10,
  /** Each job takes about 100 MB, so this many stay under 1 GiB. */
  defaultJobs: 6,
  jobs: 32,
};

export const boardLimits = {
  /** Three lecture halls. When the board is full, a newcomer takes the place of one who has left. */
  learners: 1000,
  /** Of one report. With every kata green it is a quarter of this. */
  reportBytes: 4096,
  /** `npm start` sends at most one report in this time, which is the latest. */
  reportGapMs: 200,
  /** From one learner: twice what `npm start` can send. */
  reportsPerSecond: 10,
  /** From everyone together: two from each learner of a full board. */
  allReportsPerSecond: 2000,
  /** `npm start` repeats its report this often, which is how it finds a board that has restarted. */
  repeatSeconds: 5,
  /** Either side gives up on a request after this. */
  requestSeconds: 5,
  /** A learner who has been silent for this long has left. A few lost reports do not reach it. */
  silentSeconds: 30,
  /** Open pages of each view. Counted apart, so that learners cannot crowd out the teacher. */
  pagesPerView: 300,
  /** A report in flight from every learner, and every page. */
  connections: 2000,
  /** The pages are redrawn this often, however many saves there are. */
  redrawMs: 200,
  /** As many as can be read from the back of a room. */
  stuckSpecs: 5,
};
