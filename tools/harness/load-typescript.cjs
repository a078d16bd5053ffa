require('./check-install.cjs');
const { readFileSync } = require('node:fs');
const { transformSync } = require('esbuild');

function compileTypeScript(module, file) {
  const { code } = transformSync(readFileSync(file, 'utf8'), {
    loader: 'ts',
    format: 'cjs',
    target: 'node20',
    supported: { 'dynamic-import': false },
    tsconfigRaw: { compilerOptions: { alwaysStrict: true } },
    sourcefile: file,
    sourcemap: 'inline',
  });
  module._compile(code, file);
}

/** Lets `require` load TypeScript, the same way on every Node. Returns a function to undo it. */
exports.enableTypeScript = () => {
  const previous = require.extensions['.ts'];
  require.extensions['.ts'] = compileTypeScript;
  return () => {
    if (previous) require.extensions['.ts'] = previous;
    else delete require.extensions['.ts'];
  };
};

/** Jest loads its plug-ins as JavaScript. The hook is removed again, to leave specs to ts-jest. */
exports.loadPlugins = () => {
  const disable = exports.enableTypeScript();
  try {
    return require('./jest/plugins.ts');
  } finally {
    disable();
  }
};
