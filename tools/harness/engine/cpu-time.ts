import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

const outputOf = (command: string, ...args: string[]): string =>
  execFileSync(command, args, { encoding: 'utf8', stdio: 'pipe', windowsHide: true });

/** The CPU time of another process, which Node cannot tell. NaN if the system will not say. */
export function cpuMsOf(pid: number): number {
  try {
    if (process.platform === 'linux') {
      const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
      return (Number(fields[11]) + Number(fields[12])) * 10;
    }
    if (process.platform === 'win32') {
      const script = `(Get-Process -Id ${pid}).TotalProcessorTime.Ticks`;
      return Number(outputOf('powershell', '-NoProfile', '-Command', script)) / 10_000;
    }
    const minutesAndSeconds = outputOf('ps', '-o', 'time=', '-p', String(pid)).split(':');
    return minutesAndSeconds.reduce((sum, part) => sum * 60 + Number(part), 0) * 1000;
  } catch {
    return NaN;
  }
}
