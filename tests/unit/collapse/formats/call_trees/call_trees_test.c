#include "tests/unit/collapse/reading.h"

#define GRAPH                                                                                      \
	"Call graph:\n  9 Thread_1\n  + 9 f(int) (.cold.1)  (in a) + 1  [0x1]\n"                   \
	"  +   4 kevent  (in libsystem_kernel.dylib) + 1  [0x2]\n"
#define XML                                                                                        \
	"<trace-query-result><row><backtrace id=\"1\"><frame id=\"2\" "                            \
	"name=\"f&amp;\"/></backtrace></row>\n"
#define DEEP_COPY "Weight\tSelf Weight\t\tSymbol Name\n"
#define BOX(title, x, y, width)                                                                    \
	"<g><title>" title "</title><rect x=\"" #x "\" y=\"" #y "\" width=\"" #width               \
	"\" height=\"15\"/></g>"

static void assert_has(fg_read_options options, const char *text, const char *stacks,
		       const char *note)
{
	outcome got = read_bytes(fg_str_of(text), options);

	assert_string_equal(got.error.message, "");
	assert_contains(fg_buffer_text(&got.folded), stacks);
	assert_noted(&got, note);
	outcome_free(&got);
}

static void waiting_stacks_need_idle(void **state)
{
	(void)state;
	assert_reads(GRAPH "Binary Images:\n", "Thread_1;a`f 5\n", "--idle");
	assert_reads_with((fg_read_options){.idle = true}, GRAPH "Binary Images:\n",
			  "Thread_1;a`f 5\nThread_1;a`f;libsystem_kernel`kevent 4\n", NULL);
}

static void a_cut_tree_invents_no_self_weight(void **state)
{
	(void)state;
	assert_has((fg_read_options){0}, GRAPH, "a`f;[not shown] 5\n", "cut short");
}

static void the_column_settles_the_decimal_mark(void **state)
{
	(void)state;
	assert_has((fg_read_options){0},
		   "sep=;\nFunction Stack;CPU Time:Self;;\nf;1,234;;\n;;;\n g;0,5;;\n",
		   "f 1234\nf;g 500\n", NULL);
	assert_refused("Function Stack,CPU Time:Self\nf,0,5\n", "line 2: more columns");
	assert_refused("Function Stack;CPU Time:Self\nf;1,234\n", "line 2: cannot tell decimals");
}

static void instruments_units_are_converted(void **state)
{
	(void)state;
	assert_has((fg_read_options){0},
		   "Bytes Used\tCount\t\tSymbol Name\n2,00 KB  100,0%\t3\t \tf\n512 Bytes  "
		   "25,0%\t1\t \t g\n",
		   "f 1536\nf;g 512\n", "left out count");
}

static void cpu_usage_is_indented_by_bars(void **state)
{
	(void)state;
	assert_has((fg_read_options){0},
		   "Function Name\tTotal CPU [unit, %]\tSelf CPU [unit, %]\n + f\t9 (100.00%)\t3 "
		   "(33.33%)\n"
		   "| - g\t6 (66.67%)\t6 (66.67%)\n",
		   "f 3\nf;g 6\n", NULL);
}

static void old_ghc_reports_have_no_source_column(void **state)
{
	(void)state;
	assert_has((fg_read_options){.metric = "alloc"},
		   "COST CENTRE MODULE no. entries %time %alloc %time %alloc\nf M 1 0 1.0 2.5 1.0 "
		   "2.5\n",
		   "M.f 25\n", NULL);
}

static void xctrace_follows_references(void **state)
{
	(void)state;
	assert_has(
		(fg_read_options){0},
		XML
		"<row><tagged-backtrace><backtrace ref=\"1\"/></tagged-backtrace></row><row><back",
		"f& 2\n", "cut short");
	assert_refused(XML "<row><backtrace ref=\"2\"/></row>\n", "line 2: an element refers");
}

static void a_picture_gives_its_tree(void **state)
{
	(void)state;
	assert_has((fg_read_options){0},
		   "<svg>" BOX("g (1) (1,000 ms, 50.00%; +1.00%)", 10, 0, 50)
			   BOX("all (2,000 ms, 100%)", 0, 32, 100)
				   BOX("f (1,800 ms, 90.00%; 0.00%)", 0, 16, 90) "</svg>",
		   "[not shown] 200\nf 800\nf;g (1) 1000\n", "differential");
}

static void a_picture_may_hold_bytes_that_xml_forbids(void **state)
{
	(void)state;
	assert_has((fg_read_options){0},
		   "<svg>" BOX("all (2 samples, 100%)", 0, 32, 100)
			   BOX("f\x01 \xe9 \xc3\xa9 (2 samples, 100.00%)", 0, 16, 100) "</svg>",
		   "f\\x01 \xef\xbf\xbd \xc3\xa9 2\n", "read from a picture");
	assert_has((fg_read_options){0},
		   "<?xml version=\"1.0\" encoding=\"ISO-8859-1\"?>\n<svg>" BOX(
			   "all (2 samples, 100%)", 0, 32, 100)
			   BOX("\xe9 (2 samples, 100.00%)", 0, 16, 100) "</svg>",
		   "\xc3\xa9 2\n", "read from a picture");
}

static void rounded_titles_that_raise_the_total_are_noted(void **state)
{
	(void)state;
	assert_has((fg_read_options){0},
		   "<svg>" BOX("all (1 samples, 100%)", 0, 32, 100)
			   BOX("f (1 samples, 50.00%)", 0, 16, 50)
				   BOX("g (1 samples, 50.00%)", 50, 16, 50) "</svg>",
		   "f 1\ng 1\n", "add up to more than the total");
}

static void an_inverted_tree_is_not_counted_twice(void **state)
{
	(void)state;
	assert_refused(DEEP_COPY
		       "90.00 ms  100.0%\t90.00 ms\t \tleaf\n90.00 ms  100.0%\t0 s\t \t main\n",
		       "\"leaf\" and the rows under it weigh more");
}

static void swift_operators_are_no_indentation(void **state)
{
	(void)state;
	assert_has((fg_read_options){0},
		   DEEP_COPY "3.00 ms  100.0%\t0 s\t \tmain\n1.00 ms  33.3%\t1.00 ms\t \t + infix\n"
			     "2.00 ms  66.6%\t2.00 ms\t \t || infix\n",
		   "main;+ infix 1\nmain;|| infix 2\n", NULL);
}

static void a_ghc_report_that_lost_rows_keeps_its_total(void **state)
{
	(void)state;
	assert_has((fg_read_options){0},
		   "COST CENTRE MODULE no. entries %time %alloc %time %alloc\n"
		   "f M 1 0 1.0 0.0 100.0 0.0\n g M 2 0 9.0 0.0 9.0 0.0\n",
		   "M.f;[not shown] 900\n", "listed callees");
}

static void xctrace_takes_no_other_rows_for_samples(void **state)
{
	(void)state;
	assert_refused("<trace-query-result><schema "
		       "name=\"potential-hangs\"/><row/></trace-query-result>\n",
		       "this table has no stacks");
	assert_refused(XML "<schema name=\"time-profile\"/>\n<schema name=\"syscall\"/><row/>\n",
		       "line 3: a different table");
}

static void xctrace_tells_of_uneven_samples(void **state)
{
	(void)state;
	assert_has((fg_read_options){0},
		   XML "<row><weight>9</weight><backtrace ref=\"1\"/></row></trace-query-result>",
		   "f& 2\n", "--metric time");
}

#define LOWER "x=\"0\" y=\"20\" width=\"100\" height=\"15\""
#define UPPER "x=\"0\" y=\"4\" width=\"75\" height=\"15\""
#define ALL "onmouseover=\"s('all (4 samples, 100%)')\""
#define PARSE "onmouseover=\"s('parse (3 samples, 75.00%)')\""

static void the_oldest_pictures_have_their_titles_in_a_call(void **state)
{
	(void)state;
	assert_reads("<svg><rect " LOWER " " ALL "/><rect " UPPER " " PARSE "/></svg>\n",
		     "[not shown] 1\nparse 3\n", "read from a picture");
	assert_reads("<svg><g " ALL "><rect " LOWER "/></g>\n"
		     "<g " PARSE "><rect " UPPER "/></g></svg>\n",
		     "[not shown] 1\nparse 3\n", "read from a picture");
}

#define LEVELS "Level;Function Name;Exclusive Samples;Function Line Number;Source File\n"

TEST(levels_and_lines_may_have_decimals)
{
	const fg_read_options lines = {.lines = true};

	assert_has(lines, LEVELS "0,0;app;0,0;;\n1,0;f;1,0;12,0;a.c\n2,0;g;2,0;1.200,0;a.c\n",
		   "\nf:a.c:12 1\nf:a.c:12;g:a.c:1200 2\n", NULL);
	assert_has(lines, LEVELS "0.00;app;0;;\n1.00;f;1;12.00;a.c\n", "\nf:a.c:12 1\n", NULL);
	assert_refused(LEVELS "0;app;0;;\n1.5;f;1;;\n", "line 3");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(waiting_stacks_need_idle),
		cmocka_unit_test(a_cut_tree_invents_no_self_weight),
		cmocka_unit_test(the_column_settles_the_decimal_mark),
		cmocka_unit_test(instruments_units_are_converted),
		cmocka_unit_test(cpu_usage_is_indented_by_bars),
		cmocka_unit_test(old_ghc_reports_have_no_source_column),
		cmocka_unit_test(xctrace_follows_references),
		cmocka_unit_test(a_picture_gives_its_tree),
		cmocka_unit_test(a_picture_may_hold_bytes_that_xml_forbids),
		cmocka_unit_test(rounded_titles_that_raise_the_total_are_noted),
		cmocka_unit_test(an_inverted_tree_is_not_counted_twice),
		cmocka_unit_test(swift_operators_are_no_indentation),
		cmocka_unit_test(a_ghc_report_that_lost_rows_keeps_its_total),
		cmocka_unit_test(xctrace_takes_no_other_rows_for_samples),
		cmocka_unit_test(xctrace_tells_of_uneven_samples),
		cmocka_unit_test(the_oldest_pictures_have_their_titles_in_a_call),
		cmocka_unit_test(levels_and_lines_may_have_decimals),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
