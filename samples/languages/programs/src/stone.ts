// Grinds grain.
export interface Grain { size: number }

export class Stone {
  #wear = 0;
  constructor(readonly weight: number) {
    for (let n = 0; n < 30000000; n++) this.#wear += n % 3;
  }

  #scrape(rounds: number): number {
    let dust = 0;
    for (let n = 0; n < rounds; n++) dust += Math.sqrt(n);
    return dust;
  }

  get worn(): number {
    return this.#scrape(20000000);
  }
}

export function grind(grains: Grain[]): number {
  let flour = 0;
  for (const grain of grains) {
    const size: number = grain.size;
    flour += Math.sin(size) * Math.cos(size * 3) + Math.pow(size, 1.3) + Math.tan(size); // hot
  }
  return flour;
}

export const sift = (text: string): number => {
  let kept = 0;
  for (let n = 0; n < 300; n++) for (const c of text) kept += c === "é" ? 1 : 0;
  return kept;
};
