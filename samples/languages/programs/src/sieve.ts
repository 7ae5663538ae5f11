// The script `record` installs this as a package.
export function sieve(grains: number): number {
  let fine = 0;
  for (let n = 0; n < grains; n++) fine += n % 7;
  return fine;
}
