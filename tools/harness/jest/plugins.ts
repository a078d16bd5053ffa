export { KataEnvironment } from './kata-environment';
export { KataReporter } from './kata-reporter';
export { KataSequencer } from './kata-sequencer';
