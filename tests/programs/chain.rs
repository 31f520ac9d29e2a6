// Spends its time in main, then outer, then a method of a generic type.
use std::hint::black_box;

struct Mixer<T>(T);

impl<T: Copy + Into<u64>> Mixer<T> {
    #[inline(never)]
    fn mix(&self, rounds: u64) -> u64 {
        (0..rounds).fold(1, |x: u64, _| black_box(x.wrapping_mul(self.0.into()) ^ 1))
    }
}

#[inline(never)]
fn outer() -> u64 {
    Mixer(black_box(77u32)).mix(black_box(200_000_000)) + 1
}

fn main() {
    black_box(outer());
}
