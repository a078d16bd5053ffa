// The process behind script.ts. The script starts from here as if it were the main file.
require('../../harness/load-typescript.cjs').enableTypeScript();
require('./host.ts').runScript();
