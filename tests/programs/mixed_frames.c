/* To be built without CFI and with frame pointers, which `frameless` alone does without. Its
 * caller reaches it through a pointer. The stack is main;outer;middle;frameless;leaf. */
#define KEEP static __attribute__((noinline))

static volatile unsigned long sink;

KEEP void leaf(void)
{
	volatile char local[64] = {0};

	for (long i = 0; i < 100000000; i++)
		sink += local[0];
}

/* NOLINTNEXTLINE(clang-diagnostic-unknown-attributes): only GCC builds this. */
KEEP __attribute__((optimize("omit-frame-pointer"))) void frameless(void)
{
	leaf();
	sink++;
}

static void (*volatile pointer)(void) = frameless;

KEEP void middle(void)
{
	pointer();
	sink++;
}

KEEP void outer(void)
{
	middle();
	sink++;
}

int main(void)
{
	outer();
	return (int)(sink & 0);
}
