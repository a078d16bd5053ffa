#!/usr/bin/env node
require('./harness/load-typescript.cjs').enableTypeScript();
require('./main.ts').main(process.argv.slice(2));
