//! Benchmarks for Criterion. EXTRA in the environment makes `price` do that many percent more.
use criterion::{criterion_group, criterion_main, Criterion};
use std::hint::black_box;

#[inline(never)]
fn price(mut x: u64, steps: u64) -> u64 {
    for _ in 0..steps {
        x ^= x << 13;
        x ^= x >> 7;
    }
    x
}

#[inline(never)]
fn pack(x: u64, steps: u64) -> u64 {
    (0..steps).fold(x, |x, i| x.wrapping_mul(1099511628211) ^ i)
}

fn shop(c: &mut Criterion) {
    let extra: u64 = std::env::var("EXTRA").map_or(0, |text| text.parse().unwrap());

    c.bench_function("order", |b| {
        b.iter(|| pack(price(black_box(1), 20 * (100 + extra)), 200))
    });
    let mut group = c.benchmark_group("ship to a place with a long name");
    for size in [100, 1000] {
        group.bench_function(size.to_string(), |b| b.iter(|| pack(black_box(1), size)));
    }
    group.finish();
}

criterion_group!(benches, shop);
criterion_main!(benches);
