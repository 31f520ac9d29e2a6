#include <stdlib.h>

#include "tests/unit/collapse/reading.h"

#define NODE(id, name, more) "{'id':" #id ",'callFrame':{'functionName':'" name "'}" more "}"
#define NODES                                                                                      \
	"'nodes':[" NODE(1, "(root)", ",'children':[2,3]") "," NODE(                               \
		2, "a", ",'hitCount':4") "," NODE(3, "(idle)", "") "," NODE(4, "b",                \
									    ",'parent':2") "]"
#define X(name, ts, dur) "{'ph':'X','name':'" name "','ts':" #ts ",'dur':" #dur "},"
#define MARK(ph, name, ts) "{'ph':'" ph "','name':'" name "','ts':" #ts "},"

/* `text` has ' for ". `stacks` is what follows the header, or NULL if `said` is an error. */
static void check(const char *text, const char *stacks, const char *said)
{
	char *json = strdup(text);

	assert_non_null(json);
	for (char *at = json; (at = strchr(at, '\''));)
		*at = '"';

	outcome got = read_bytes(fg_str_of(json), (fg_read_options){0});

	assert_int_equal(got.status, stacks ? FG_OK : FG_BAD_INPUT);
	if (stacks) {
		assert_string_equal(strchr(fg_buffer_text(&got.folded), '\n') + 1, stacks);
		assert_noted(&got, said);
	} else {
		assert_contains(got.error.message, said);
	}
	outcome_free(&got);
	free(json);
}

static void samples_are_sorted_and_weigh_the_time_to_the_next(void **state)
{
	(void)state;
	check("{'timeDeltas':[5,10,-3,20,1],'samples':[2,4,2,3,3]," NODES "}", "a 10\na;b 17\n",
	      "(idle)");
}

static void hit_counts_serve_without_samples(void **state)
{
	(void)state;
	check("{" NODES "}", "a 4\n", NULL);
}

static void broken_profiles_are_refused(void **state)
{
	(void)state;
	check("{" NODES ",'samples':[2,2],'timeDeltas':[1]}", NULL, "times for only 1");
	check("{'nodes':[" NODE(1, "a", ",'parent':1,'hitCount':1") "]}", NULL, "own ancestor");
}

static void events_nest_by_time_in_any_order(void **state)
{
	(void)state;
	check("[" X("b", 0, 0.1) X("a", 0, 0.3), "a 0.2\na;b 0.1\n", NULL);
	check("[" X("c", 1, 1) X("b", 0, 5) X("a", 0, 5), "a;b 4\na;b;c 1\n", NULL);
	check("[" X("a", 0, 5) X("b", 0, 5) X("c", 1, 1), "a;b 4\na;b;c 1\n", NULL);
	check("[" X("a", 0, 10) X("b", 8, 10), "a 8\nb 10\n", "overlapped");
}

static void unmatched_marks_are_noted(void **state)
{
	(void)state;
	check("[" MARK("E", "a", 9) MARK("B", "a", 1) MARK("B", "b", 4), "a 3\na;b 5\n",
	      "without an end");
	check("[" MARK("E", "z", 0) X("a", 1, 2), "a 2\n", "without a begin");
}

TEST(a_thread_id_may_hold_a_slash)
{
	assert_reads_with((fg_read_options){.tid = true},
			  "[{\"ph\":\"X\",\"name\":\"a\",\"dur\":1,\"pid\":1,\"tid\":\"pool/3\"}]",
			  "# fg: unit=microseconds\nprocess-1;thread-pool/3;a 1\n", NULL);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(samples_are_sorted_and_weigh_the_time_to_the_next),
		cmocka_unit_test(hit_counts_serve_without_samples),
		cmocka_unit_test(broken_profiles_are_refused),
		cmocka_unit_test(events_nest_by_time_in_any_order),
		cmocka_unit_test(unmatched_marks_are_noted),
		cmocka_unit_test(a_thread_id_may_hold_a_slash),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
