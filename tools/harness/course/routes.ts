/** Ways through the course, each to one goal. A kata need not be on any. */
export const routes = [
  { name: 'core', goal: 'The core', numbers: ['04', '05', '06', '09'] },
  { name: 'races', goal: 'Races in my service', numbers: ['01', '08', '11', '18', '19'] },
  { name: 'timer-tests', goal: 'Flaky timer tests', numbers: ['15', '16', '17', '18'] },
  { name: 'clean-up', goal: 'Cancel and clean up', numbers: ['06', '07', '20', '21'] },
  { name: 'stalled-server', goal: 'A stalled server', numbers: ['01', '09', '10', '12', '13'] },
];
