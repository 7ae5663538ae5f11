//! Holds, churns and leaks memory on lines that the tests know by their comments.

use std::hint::black_box;

#[cfg(feature = "dhat")]
#[global_allocator]
static ALLOCATOR: dhat::Alloc = dhat::Alloc;

#[inline(never)]
fn fill(count: usize) -> usize {
    let grain = vec![1_u64; count]; // peak
    black_box(&grain).len()
}

#[inline(never)]
fn tag(round: usize) -> usize {
    black_box("x".repeat(1000 + round % 2)).len() // churn
}

fn main() {
    #[cfg(feature = "dhat")]
    let _profiler = dhat::Profiler::new_heap();
    black_box(Box::leak(Box::new([0_u8; 5000]))); // leak
    black_box((0..4000).map(tag).sum::<usize>() + fill(100_000));
}
