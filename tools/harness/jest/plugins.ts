export { KataEnvironment } from './kata-environment';
export { KataReporter } from './kata-reporter';
export { KataRunner } from './kata-runner';
export { KataSequencer } from './kata-sequencer';
