// Google Benchmark cases, which run for a fixed time.
// Build: c++ -O2 -g timed_bench.cpp -lbenchmark -pthread [-DEXTRA=100] [-DTWENTY]
// EXTRA makes kernel_2, in BM_case_2, do that many percent more work in each iteration.
#include <benchmark/benchmark.h>

#include <cstdint>

#ifndef EXTRA
#define EXTRA 0
#endif

#define CASE(i)                                                                                    \
	extern "C" __attribute__((noinline)) uint64_t kernel_##i(uint64_t x)                       \
	{                                                                                          \
		for (int j = 0; j < 20 * (100 + ((i) == 2) * EXTRA); j++) {                        \
			x ^= x << 13;                                                              \
			x ^= x >> 7;                                                               \
			x += (i);                                                                  \
		}                                                                                  \
		return x;                                                                          \
	}                                                                                          \
	static void BM_case_##i(benchmark::State &state)                                           \
	{                                                                                          \
		uint64_t x = 1;                                                                    \
		for (auto _ : state)                                                               \
			benchmark::DoNotOptimize(x = kernel_##i(x));                               \
	}                                                                                          \
	BENCHMARK(BM_case_##i);

CASE(0)
CASE(1)
CASE(2)
CASE(3)
#ifdef TWENTY
CASE(4)
CASE(5)
CASE(6)
CASE(7)
CASE(8)
CASE(9)
CASE(10)
CASE(11)
CASE(12)
CASE(13)
CASE(14)
CASE(15)
CASE(16)
CASE(17)
CASE(18)
CASE(19)
#endif
BENCHMARK_MAIN();
