import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import typescript from 'typescript-eslint';

/** Forbids these files to import from those folders, or what fits one of the other patterns. */
function keepOut(files, folders, ...others) {
  const regex = `^\\.\\.?/(.*/)?(${folders.join('|')})(/|$)`;
  const message = 'Imports point one way: commands → harness ← test/support ← specs.';
  return {
    files,
    ignores: ['**/*.test.ts'],
    rules: { 'no-restricted-imports': ['error', { patterns: [{ regex, message }, ...others] }] },
  };
}

export default defineConfig(
  // Learners own katas/. The pristine stubs are linted in test/stubs.
  { ignores: ['katas/', '.katas/', 'backups/', 'grades/', 'private/'] },
  // These import code that is not beside them. `npm run prove` checks their types.
  { ignores: ['solutions/*/styles/*.test.ts'] },
  js.configs.recommended,
  {
    files: ['**/*.ts'],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: {
      parserOptions: {
        project: './tools/dev/tsconfig.lint.json',
        tsconfigRootDir: import.meta.dirname,
      },
    },
    rules: {
      curly: ['error', 'multi-line'],
      '@typescript-eslint/return-await': ['error', 'error-handling-correctness-only'],
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      // The katas pass on whatever was thrown, and it need not be an Error.
      '@typescript-eslint/only-throw-error': 'off',
      '@typescript-eslint/prefer-promise-reject-errors': 'off',
    },
  },
  {
    files: ['**/*.spec.ts', '**/*.test.ts'],
    rules: { '@typescript-eslint/explicit-function-return-type': 'off' },
  },
  {
    // A stub declares the parameters and the `async` that its answer will use.
    files: ['test/stubs/**'],
    rules: {
      '@typescript-eslint/no-unused-vars': 'off',
      '@typescript-eslint/require-await': 'off',
      // A repair kata starts with this fault, which a comment in its file would give away.
      '@typescript-eslint/no-misused-promises': 'off',
    },
  },
  keepOut(['tools/harness/**'], ['test', 'learner', 'instructor', 'dev']),
  keepOut(['tools/learner/**'], ['test', 'instructor', 'dev']),
  keepOut(['tools/instructor/**'], ['test', 'dev']),
  keepOut(['tools/dev/**'], ['test']),
  keepOut(['test/support/**'], ['scenarios', 'learner', 'instructor', 'dev']),
  keepOut(['test/*.ts', 'test/scenarios/**'], ['tools'], {
    regex: '(^|/)support/',
    message: 'Import it from the index of test/support.',
  }),
  {
    // The scripts of the web pages.
    files: ['tools/**/*.browser.js'],
    languageOptions: { globals: { document: 'readonly', window: 'readonly' } },
    rules: { curly: ['error', 'multi-line'] },
  },
  {
    files: ['**/*.cjs'],
    languageOptions: {
      globals: { __dirname: 'readonly', console: 'readonly', process: 'readonly' },
    },
  },
);
