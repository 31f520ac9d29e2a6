// Inlined frames and C++ names. Truth:
//   demo::hot_mix has no symbol of its own; it runs inside a lambda inside
//   demo::repeat, all inlined into demo::hash_phase<unsigned long>.
//   The rest of the time is std::sort under demo::sort_phase.
// Usage: inline [SCALE]
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <vector>

namespace demo
{

__attribute__((always_inline)) inline uint64_t hot_mix(uint64_t x)
{
	x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9u;
	x = (x ^ (x >> 27)) * 0x94d049bb133111ebu;
	return x ^ (x >> 31);
}

template <typename F> inline void repeat(int n, F f)
{
	for (int i = 0; i < n; i++)
		f();
}

template <typename T> __attribute__((noinline)) void hash_phase(std::vector<T> &v, T seed)
{
	for (T &slot : v) {
		repeat(20, [&] { seed = hot_mix(seed + 1); });
		slot = seed;
	}
}

__attribute__((noinline)) uint64_t sort_phase(std::vector<uint64_t> &v)
{
	std::sort(v.begin(), v.end(), [](uint64_t a, uint64_t b) { return a > b; });
	return v[v.size() / 2];
}

} // namespace demo

int main(int argc, char **argv)
{
	double scale = argc > 1 ? std::atof(argv[1]) : 1;
	std::vector<uint64_t> v(100000);
	uint64_t seed = 1;
	for (int round = 0; round < 60 * scale; round++) {
		demo::hash_phase(v, seed);
		seed = demo::sort_phase(v);
	}
	return seed == 0;
}
