//! Usage: kitchen ROUNDS [threads]

use std::collections::HashMap;
use std::hint::black_box;

struct Shelf(HashMap<String, u32>);

impl Extend<u32> for Shelf {
    #[inline(never)]
    fn extend<I: IntoIterator<Item = u32>>(&mut self, jars: I) {
        for jar in jars {
            *self.0.entry(format!("jar number {}", jar % 300)).or_default() ^= jar;
        }
    }
}

#[inline(never)]
fn knead(rounds: u32) -> u32 {
    (0..rounds * 60).fold(1, |dough: u32, turn| dough.wrapping_mul(31) ^ (dough >> 3) ^ turn)
}

#[inline(never)]
fn sift(rounds: u32) -> u32 {
    let mut grains: Vec<u32> = (0..rounds).map(|grain| grain.wrapping_mul(2_654_435_761)).collect();
    grains.sort_by_key(|grain| grain % 1000);
    grains[0]
}

fn main() {
    let arguments: Vec<String> = std::env::args().collect();
    let rounds: u32 = arguments[1].parse().expect("ROUNDS is a number");
    if arguments.len() > 2 {
        let stir = move || {
            let mut pot = 1_u32;
            for turn in 0..rounds * 60 {
                pot = pot.wrapping_mul(17) ^ (pot >> 5) ^ turn;
            }
            pot
        };
        black_box(std::thread::spawn(stir).join().expect("stirring does not panic"));
    }
    let mut shelf = Shelf(HashMap::new());
    shelf.extend(0..rounds);
    black_box((shelf.0.len(), knead(rounds), sift(rounds)));
}
