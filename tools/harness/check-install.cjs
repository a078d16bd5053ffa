require('./check-node.cjs');

try {
  for (const name of ['esbuild', 'jest-circus']) require.resolve(name);
} catch {
  console.error('The packages are not installed yet. Run "npm install" in this folder first.');
  process.exit(1);
}
