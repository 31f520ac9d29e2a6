use criterion::{criterion_group, criterion_main, Criterion};
use fg_criterion::Regions;

fn scrambled(count: u64) -> Vec<u64> {
    (0..count)
        .map(|i| i.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(23))
        .collect()
}

fn sorted_by(sort: fn(&mut [u64]), numbers: &[u64]) -> Vec<u64> {
    let mut copy = numbers.to_vec();
    sort(&mut copy);
    copy
}

fn sorting(criterion: &mut Criterion) {
    let numbers = scrambled(50_000);
    let mut group = criterion.benchmark_group("sort");

    group.bench_function("stable", |b| b.iter(|| sorted_by(<[u64]>::sort, &numbers)));
    group.bench_function("unstable", |b| {
        b.iter(|| sorted_by(<[u64]>::sort_unstable, &numbers))
    });
    group.finish();
}

criterion_group! {
    name = benches;
    config = Criterion::default().with_profiler(Regions);
    targets = sorting
}
criterion_main!(benches);
