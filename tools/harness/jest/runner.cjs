module.exports = require('../load-typescript.cjs').loadPlugins().KataRunner;
