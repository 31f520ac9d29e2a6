/* The source of seeds/elf/. It has inlined calls, scopes, an alias and a call through the PLT. */
extern "C" int imported(int);

namespace shapes
{
template <typename T> struct box {
	T side; /* NOLINT(misc-non-private-member-variables-in-classes) */

	__attribute__((always_inline)) T area() const
	{
		return imported(side) * side;
	}
};
} // namespace shapes

static __attribute__((noinline)) int hidden(int side)
{
	auto twice = [](int value) { return 2 * shapes::box<int>{value}.area(); };

	return twice(side) + 1;
}

extern "C" int exported(int side)
{
	return hidden(side) + hidden(side + 1);
}

extern "C" int __exported(int) __attribute__((weak, alias("exported")));
