/* GCC splits `guarded` to inline its test into the callers, and inlines the rest back into the
 * copy that a pointer reaches. `twice` really calls itself, and that call is inlined too. */
static volatile unsigned long sink;

#define STEP sink = sink * 31 + 7;

void guarded(long count)
{
	if (__builtin_expect(count == 0, 1))
		return;
	for (long i = 0; i < count; i++) {
		STEP STEP STEP STEP STEP STEP STEP STEP
	}
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static inline void twice(long count, int again)
{
	if (again)
		twice(count, again - 1);
	for (long i = 0; i < count; i++)
		STEP
}

int main(void)
{
	void (*volatile direct)(long) = guarded;
	void (*volatile recursive)(long, int) = twice;

	direct(10000000);
	recursive(30000000, 1);
	return 0;
}
