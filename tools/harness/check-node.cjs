// Plain, old JavaScript: this has to run on a Node that is too old for the rest.
var version = process.versions.node.split('.').map(Number);
// An answer's realm needs vm.constants.DONT_CONTEXTIFY, which Node 21 never got.
var firstMinor = { 20: 19, 22: 8 }[version[0]];

if (version[0] < 23 && !(version[1] >= firstMinor)) {
  console.error(
    'Async Katas needs Node 20.19, or 22.8 or later, and this is Node ' +
      process.versions.node +
      '.',
  );
  process.exit(1);
}
