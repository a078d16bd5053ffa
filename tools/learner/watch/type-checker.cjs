// The process behind type-notes.ts.
require('../../harness/load-typescript.cjs').enableTypeScript();
const { typeErrors } = require('../type-errors.ts');

process.on('message', (file) => process.send(typeErrors(new Map([file]))));
