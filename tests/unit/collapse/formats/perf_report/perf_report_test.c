#include "tests/unit/collapse/reading.h"

#define EVENT(samples, name, period)                                                               \
	"# Samples: " samples " of event '" name "'\n# Event count (approx.): " period "\n"
#define TEN EVENT("10", "cpu-clock", "1000")
#define PLAIN "# Overhead  Command  Symbol\n# ........  .......  ......\n"
#define CHILDREN "# Children      Self  Command  Symbol\n"

static void cells_may_hold_spaces_and_outgrow_their_column(void **state)
{
	(void)state;
	assert_reads(TEN PLAIN "    60,00%  a  b     [.] f(int, int)\n"
			       "  \033[31m  40.00%\033[m  a long name  [k] g\n",
		     "a  b;f(int, int) 6\na long name;g 4\n", NULL);
}

static void a_mean_weight_is_no_level_of_the_stack(void **state)
{
	(void)state;
	assert_reads(TEN "# Overhead   Weight1  Symbol\n   100.00%      12.5  [.] f\n", "f 10\n",
		     NULL);
	assert_reads(TEN "# Overhead  Weight  Symbol\n   100.00%  12      [.] f\n", "12;f 10\n",
		     NULL);
}

static void hidden_rows_become_a_remainder(void **state)
{
	(void)state;
	assert_reads(TEN PLAIN "    70.00%  app      [.] f\n", "[not shown] 3\napp;f 7\n", "hides");
}

static void a_rounded_sample_count_gives_way_to_the_period(void **state)
{
	(void)state;
	assert_reads(EVENT("2K", "cycles", "9000") PLAIN
		     "    66.67%  app      [.] f\n    33.33%  app      [.] g\n",
		     "# fg: event=cycles unit=cycles\napp;f 6000\napp;g 3000\n", NULL);
}

static void hybrid_cores_are_summed_and_other_events_noted(void **state)
{
	static const char text[] = EVENT("2", "cpu_atom/cycles/", "20") PLAIN
		"   100.00%  app      [.] f\n" EVENT("3", "cpu_core/cycles/", "30") PLAIN
		"   100.00%  app      [.] f\n" EVENT("4", "faults", "4") PLAIN
		"   100.00%  app      [.] g\n";

	(void)state;
	assert_reads(text, "app;f 5\n", "left out faults");
	assert_reads_with((fg_read_options){.metric = "faults"}, text, "app;g 4\n", NULL);
	assert_reads_with((fg_read_options){.event_filter = "cpu_core/cycles/"}, text, "app;f 3\n",
			  NULL);
}

static void a_group_has_a_number_for_each_event(void **state)
{
	(void)state;
	assert_reads_with((fg_read_options){.metric = "b"},
			  "# Samples: 9  of events 'anon group { a, b }'\n"
			  "#         Overhead                   Samples  Symbol\n"
			  "    80.00%   0.00%             4           0  [.] f\n"
			  "    20.00% 100.00%             1           4  [.] g\n",
			  "g 4\n", NULL);
}

static void the_losses_of_joined_reports_are_summed(void **state)
{
	static const char text[] =
		"# Total Lost Samples: 3\n" TEN PLAIN "   100.00%  app      [.] f\n"
		"# Total Lost Samples: 0\n" TEN PLAIN "   100.00%  app      [.] f\n";
	outcome got = read_bytes(fg_str_of(text), (fg_read_options){.metric = "period"});

	(void)state;
	assert_contains(fg_buffer_text(&got.folded), "lost=3");
	assert_contains(fg_buffer_text(&got.folded), "\napp;f 2000\n");
	outcome_free(&got);
}

static void latency_is_no_sort_key(void **state)
{
	(void)state;
	assert_reads(
		TEN
		"# Overhead   Latency  CPU\n    90.00%    50.00%  001\n    10.00%    50.00%  000\n",
		"000 1\n001 9\n", NULL);
}

static void a_hierarchy_counts_each_sample_once(void **state)
{
	(void)state;
	assert_reads(
		TEN
		"#    Overhead  Command / Symbol\n   100.00%     app\n       70.00%     [.] f\n",
		"app;[not shown] 3\napp;f 7\n", "hides");
}

static void children_are_not_counted_twice(void **state)
{
	(void)state;
	assert_reads(TEN CHILDREN "   100.00%    10.00%  app      [.] main\n"
				  "90.00% main;f\n10.00% start;main\n"
				  "    90.00%    90.00%  app      [.] f\n"
				  "90.00% start;main;f\n",
		     "app;start;main 1\napp;start;main;f 9\n", NULL);
}

static void callee_order_is_turned_round_and_hidden_callers_are_named(void **state)
{
	(void)state;
	assert_reads(TEN PLAIN "   100.00%  app      [.] f\n"
			       "            |\n"
			       "            ---f\n"
			       "               |\n"
			       "                --80.00%--g\n"
			       "                          main\n",
		     "app;[not shown];f 2\napp;main;g;f 8\n", "hides");
}

static void reports_without_own_weights_are_refused(void **state)
{
	(void)state;
	assert_refused(TEN "# Children  Symbol\n   100.00%  [.] f\n", "no Overhead or Self");
	assert_refused("   100.00%  [.] f\n   100.00%  [.] g\n", "add up to 200%");
}

static void pmcstat_events_are_kept_apart(void **state)
{
	static const char text[] =
		"@ a [5 samples]\n\n80.00%  [4]  f @ /bin/x\n 75.00%  [3]  main\n\n"
		"@ b [2 samples]\n\n100.0%  [2]  g\n";

	(void)state;
	assert_reads(text, "[not shown] 1\nf 1\nmain;f 3\n", "left out b");
	assert_reads_with((fg_read_options){.metric = "b"}, text, "g 2\n", NULL);
}

static void a_small_row_with_a_hidden_end_does_not_decide_the_order(void **state)
{
	(void)state;
	assert_reads(TEN "# Children      Self  Symbol\n"
			 "   100.00%    90.00%  [.] f\n"
			 "            |\n"
			 "             --90.00%--main\n"
			 "                       f\n\n"
			 "    10.00%    10.00%  [k] g\n"
			 "            |\n"
			 "            ---f\n",
		     "[truncated];f;[not shown];g 1\nmain;f 9\n", "hides");
}

static void children_without_symbols_call_for_no_children(void **state)
{
	(void)state;
	assert_reads(TEN "# Children      Self  Shared Object\n"
			 "   100.00%    60.00%  app\n"
			 "            |\n"
			 "            ---_start\n"
			 "               f\n",
		     "[not shown] 4\napp;[not shown] 6\n", "--no-children");
}

static void a_cut_within_indentation_is_reported(void **state)
{
	(void)state;
	assert_reads(TEN PLAIN "   100.00%  app      [.] f\n   ", "app;f 10\n", "cut short");
}

static void narrow_columns_cut_headings_and_symbols(void **state)
{
	(void)state;
	assert_reads(TEN "# Overhead  Comm  Shared  Symbol\n# ........  ....  ......  ......\n"
			 "   100.00%  app   libc.s  [.] pa\n"
			 "            |\n"
			 "            ---main\n"
			 "               parse\n",
		     "app;main;parse 10\n", NULL);
}

TEST(a_whole_pmcstat_graph_needs_no_final_line_break)
{
	assert_reads("@ a [4 samples]\n\n100.0%  [4]  f @ /bin/x\n 100.0%  [4]  g @ /bin/x",
		     "g;f 4\n", NULL);
	assert_refused_with((fg_read_options){.strict = true},
			    "@ a [4 samples]\n\n100.0%  [4]  f @ /bin/x\n 100.0%  [4]  g @ /bi",
			    "cut short");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(cells_may_hold_spaces_and_outgrow_their_column),
		cmocka_unit_test(a_mean_weight_is_no_level_of_the_stack),
		cmocka_unit_test(hidden_rows_become_a_remainder),
		cmocka_unit_test(a_rounded_sample_count_gives_way_to_the_period),
		cmocka_unit_test(hybrid_cores_are_summed_and_other_events_noted),
		cmocka_unit_test(a_group_has_a_number_for_each_event),
		cmocka_unit_test(the_losses_of_joined_reports_are_summed),
		cmocka_unit_test(latency_is_no_sort_key),
		cmocka_unit_test(a_hierarchy_counts_each_sample_once),
		cmocka_unit_test(children_are_not_counted_twice),
		cmocka_unit_test(callee_order_is_turned_round_and_hidden_callers_are_named),
		cmocka_unit_test(reports_without_own_weights_are_refused),
		cmocka_unit_test(pmcstat_events_are_kept_apart),
		cmocka_unit_test(a_small_row_with_a_hidden_end_does_not_decide_the_order),
		cmocka_unit_test(children_without_symbols_call_for_no_children),
		cmocka_unit_test(a_cut_within_indentation_is_reported),
		cmocka_unit_test(narrow_columns_cut_headings_and_symbols),
		cmocka_unit_test(a_whole_pmcstat_graph_needs_no_final_line_break),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
