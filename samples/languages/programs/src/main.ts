import { sieve } from "sieve";
import { Stone, grind, sift } from "./stone.js";

function main(): void {
  const grains = Array.from({ length: 50000 }, (_, n) => ({ size: (n * 7919) % 1013 }));
  let sum = new Stone(3).worn + sift("😀é".repeat(9000)) + sieve(40000000);
  for (let n = 0; n < 60; n++) sum += grind(grains);
  console.log(sum);
}
main();
