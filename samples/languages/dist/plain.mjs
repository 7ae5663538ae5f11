// node_modules/sieve/index.ts
function sieve(grains) {
  let fine = 0;
  for (let n = 0; n < grains; n++) fine += n % 7;
  return fine;
}

// src/stone.ts
var Stone = class {
  constructor(weight) {
    this.weight = weight;
    for (let n = 0; n < 3e7; n++) this.#wear += n % 3;
  }
  weight;
  #wear = 0;
  #scrape(rounds) {
    let dust = 0;
    for (let n = 0; n < rounds; n++) dust += Math.sqrt(n);
    return dust;
  }
  get worn() {
    return this.#scrape(2e7);
  }
};
function grind(grains) {
  let flour = 0;
  for (const grain of grains) {
    const size = grain.size;
    flour += Math.sin(size) * Math.cos(size * 3) + Math.pow(size, 1.3) + Math.tan(size);
  }
  return flour;
}
var sift = (text) => {
  let kept = 0;
  for (let n = 0; n < 300; n++) for (const c of text) kept += c === "\xE9" ? 1 : 0;
  return kept;
};

// src/main.ts
function main() {
  const grains = Array.from({ length: 5e4 }, (_, n) => ({ size: n * 7919 % 1013 }));
  let sum = new Stone(3).worn + sift("\u{1F600}\xE9".repeat(9e3)) + sieve(4e7);
  for (let n = 0; n < 60; n++) sum += grind(grains);
  console.log(sum);
}
main();
//# sourceMappingURL=plain.mjs.map
