// What `npm test` runs: Jest itself, once it is known to be installed.
require('../check-install.cjs');
require('jest/bin/jest');
