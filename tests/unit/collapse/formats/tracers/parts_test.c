/* Several threads must give what one gives, wherever the parts happen to start. */
#include "lib/base/array.h"
#include "tests/unit/collapse/reading.h"

#define FRAME "              app`"

enum {
	STACK_COUNT = 30
};

static const char *const oddities[] = {
	"",
	"what is this\n",
	"\n  a key\n\n\n",
	"\n" FRAME "kernel_half+0x1\n\n",
	"\n  7\n\n",
	"\n  7",
	"\r\n" FRAME "weightless+0x1\r\n  0\r\n",
	"dtrace: 5 drops on CPU 0\n",
	FRAME "nearly_all+0x1\n  18446744073709551515\n",
	FRAME "negative+0x1\n  -1\n",
};

static void assert_threads_agree(fg_str text)
{
	outcome one = read_bytes(text, (fg_read_options){.threads = 1});

	for (unsigned threads = 2; threads < 10; threads += 6) {
		outcome many =
			read_bytes(text, (fg_read_options){.threads = threads, .part_bytes = 150});

		assert_same_outcome(&one, &many);
		outcome_free(&many);
	}
	outcome_free(&one);
}

static void threads_agree_wherever_an_oddity_stands(void **state)
{
	(void)state;
	for (size_t oddity = 0; oddity < FG_COUNT_OF(oddities); oddity++)
		for (int place = 0; place < STACK_COUNT; place++) {
			fg_buffer text = {0};

			fg_buffer_add_text(&text, "CPU     ID                    FUNCTION:NAME\n");
			for (int i = 0; i < STACK_COUNT; i++)
				fg_buffer_printf(
					&text,
					"\n" FRAME "leaf%d+0x%x\n" FRAME "main+0x8\n  %d\n%s",
					i % 7, i, 1 + i, i == place ? oddities[oddity] : "");
			fg_buffer_add_text(&text, place % 2 ? "\n" : "\n" FRAME "cut_sh");
			assert_threads_agree(fg_buffer_str(&text));
			fg_buffer_free(&text);
		}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(threads_agree_wherever_an_oddity_stands),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
