// Plain, old JavaScript: this has to run on a Node that is too old for the rest.
var version = process.versions.node.split('.').map(Number);

if (version[0] < 20 || (version[0] === 20 && version[1] < 19)) {
  console.error(
    'Async Katas needs Node 20.19 or later, and this is Node ' + process.versions.node + '.',
  );
  process.exit(1);
}
