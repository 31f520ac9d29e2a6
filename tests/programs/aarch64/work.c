/* Short functions with frames of every kind, so that most samples fall in prologues and epilogues.
 */
#include <stdlib.h>

#ifdef __clang__
#define KEPT __attribute__((noinline))
#else
#define KEPT __attribute__((noipa))
#endif

void work(void);
void from_generated(void);
void on_signal(int number);

static volatile int sink, size = 40;

static KEPT void leaf(void)
{
	sink++;
}

static KEPT void leaf_with_frame(void)
{
	volatile int local[12];

	local[3] = sink;
	sink = local[3];
}

/* Its frame is set up only on one path. */
static KEPT void shrink_wrapped(int wanted)
{
	if (wanted)
		leaf();
	sink++;
}

static KEPT void variable_frame(void)
{
	volatile unsigned char local[size];

	local[1] = 1;
	leaf_with_frame();
	sink = local[1];
}

static KEPT void large_frame(void)
{
	volatile unsigned char local[5000];

	local[1] = 1;
	variable_frame();
	sink = local[1];
}

static KEPT void through_plt(void)
{
	sink = abs(sink);
}

static void (*volatile by_pointer)(void) = through_plt;

void work(void)
{
	shrink_wrapped(0);
	shrink_wrapped(1);
	large_frame();
	by_pointer();
	sink++;
}

void from_generated(void)
{
	sink++;
}

static KEPT void in_handler(void)
{
	sink++;
}

void on_signal(int number)
{
	for (int i = 0; i < 20; i++)
		in_handler();
	sink = number;
}
