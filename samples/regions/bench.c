/* Two benchmarks whose set-up stays out of the picture.
 *
 *	cc -O2 -g -Iinclude samples/regions/bench.c -o bench
 *	fg-record --regions ./bench | fg-render --split out
 */
#include <fg/region.h>
#include <stdio.h>
#include <stdlib.h>

enum {
	COUNT = 200000,
	ROUNDS = 8,
};

static unsigned numbers[COUNT];

__attribute__((noinline)) static void set_up(void)
{
	static unsigned state = 1;

	for (int i = 0; i < 20 * COUNT; i++) {
		state = state * 1664525 + 1013904223;
		numbers[i % COUNT] = state;
	}
}

static int compare(const void *left, const void *right)
{
	const unsigned a = *(const unsigned *)left, b = *(const unsigned *)right;

	return (a > b) - (a < b);
}

__attribute__((noinline)) static size_t sort_numbers(void)
{
	qsort(numbers, COUNT, sizeof *numbers, compare);
	return numbers[COUNT / 2];
}

__attribute__((noinline)) static size_t format_numbers(void)
{
	char text[16];
	size_t length = 0;

	for (int i = 0; i < COUNT; i++)
		length += (size_t)snprintf(text, sizeof text, "%u", numbers[i]);
	return length;
}

static void measure(const char *name, size_t (*benchmark)(void))
{
	size_t checksum = 0;

	for (int round = 0; round < ROUNDS; round++) {
		set_up();
		fg_region_begin(name);
		checksum += benchmark();
		fg_region_end();
	}
	printf("%s: %zu\n", name, checksum);
}

int main(void)
{
	measure("sort", sort_numbers);
	measure("format", format_numbers);
	return 0;
}
