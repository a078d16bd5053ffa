import { pointsPerKata } from './score';

/** Each band, with the least share of the points that is in it. */
const floors = { most: 0.7, 'about half': 0.5, 'under half': 0 };

export const bands: string[] = Object.keys(floors);

export function bandOf(points: number): string | undefined {
  return Object.entries(floors).find(([, floor]) => points >= floor * pointsPerKata)?.[0];
}
