#include "tests/unit/collapse/reading.h"

#define SAMPLE(event, function)                                                                    \
	"app  4100    512.110007:       1000 " event ": \n\t185b " function "+0x2c (/bin/app)\n\n"
#define FILTER(name) ((fg_read_options){.event_filter = (name)})

static void assert_one_event(const char *text, const char *event, const char *unit)
{
	outcome got = read_bytes(fg_str_of(text), (fg_read_options){0});

	assert_string_equal(fg_buffer_text(&got.folded), "app;a 1000\napp;b 1000\n");
	assert_string_equal(got.profile->measures[0].event, event);
	assert_string_equal(got.profile->measures[0].unit, unit);
	assert_noted(&got, NULL);
	outcome_free(&got);
}

#define ONE(first, second, event, unit)                                                            \
	assert_one_event(SAMPLE(first, "a") SAMPLE(second, "b"), event, unit)
#define TWO(first, second)                                                                         \
	assert_reads(SAMPLE(first, "a") SAMPLE(second, "b"), "app;a 1000\n", "left out " second)

TEST(the_pmus_of_the_cores_make_one_event)
{
	ONE("cpu/cycles/P", "cycles:P", "cycles", "cycles");
	ONE("cpu_lowpower/cycles/Pu", "cpu_core/cycles/Pu", "cycles", "cycles");
	ONE("armv8_pmuv3_0/instructions/", "armv9_cortex_x2/instructions/", "instructions",
	    "instructions");
	ONE("apple_icestorm_pmu/cycles/", "apple_firestorm_pmu/cycles/", "cycles", "cycles");
	ONE("future_big/cycles/P", "future_small/cycles/P", "cycles", "cycles");
	ONE("software/task-clock/P", "task-clock:P", "task-clock", "nanoseconds");
	ONE("cpu_atom/cycles,period=9/", "cycles/period=9/", "cycles/period=9/", "cycles");
	ONE("cpu_atom/event=0x3c/", "cpu_core/event=0x3c/", "cpu/event=0x3c/", "events");
}

TEST(events_that_differ_stay_apart)
{
	TWO("uncore_imc_0/cas_count_read/", "uncore_imc_1/cas_count_read/");
	TWO("armv8_pmuv3_0/cycles/", "arm_dsu_0/cycles/");
	TWO("cpu/event=0x3c/", "cpu/event=0xc0/");
	TWO("cpu_core/cycles/", "cpu_atom/cycles,cmask=1/");
	TWO("cpu/r3c/", "cpu/rc0/");
	TWO("cpu-clock", "task-clock");
}

TEST(a_filter_finds_any_spelling_and_may_name_a_cluster)
{
	static const char text[] = SAMPLE("faults", "c") SAMPLE("armv8_cortex_a55/cycles/Pu", "a")
		SAMPLE("armv8_cortex_a76/cycles/Pu", "b");
	static const char *const both[] = {"cycles", "cycles:u", "cycles:Pu", "cpu/cycles/",
					   "cpu-cycles"};

	for (size_t i = 0; i < sizeof both / sizeof *both; i++)
		assert_reads_with(FILTER(both[i]), text, "app;a 1000\napp;b 1000\n", NULL);
	assert_reads_with(FILTER("armv8_cortex_a76/cycles/"), text, "app;b 1000\n", NULL);
	assert_refused_with(FILTER("cycles:k"), text, "no sample is of the event");
}

TEST(an_event_is_not_summed_with_a_part_of_itself)
{
	static const char text[] = SAMPLE("cycles", "a") SAMPLE("cycles:u", "b");

	assert_reads(text, "app;a 1000\n", "left out cycles:u");
	assert_reads_with(FILTER("cycles:uk"), text, "app;a 1000\n", NULL);
	assert_reads_with(FILTER("cycles:u"), text, "app;b 1000\n", NULL);
	assert_refused_with(FILTER("cycles"), text, "overlap");
}

static bool comparable(const char *first, const char *second)
{
	fg_measure a = {0}, b = {0};
	fg_error error;

	fg_measure_set_name(a.event, fg_str_of(first));
	fg_measure_set_name(b.event, fg_str_of(second));
	return fg_measure_comparable(&a, &b, &error);
}

TEST(recordings_by_different_versions_of_perf_can_be_compared)
{
	assert_true(comparable("cycles:P", "cpu/cycles/P"));
	assert_true(comparable("cycles:ppp", "armv8_pmuv3_0/cycles/Pu"));
	assert_true(comparable("cpu-clock:pppH", "task-clock:ppp"));
	assert_false(comparable("cpu/cycles/P", "cpu/ref-cycles/P"));
	assert_false(comparable("uncore_imc_0/clockticks/", "uncore_imc_1/clockticks/"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_pmus_of_the_cores_make_one_event),
		cmocka_unit_test(events_that_differ_stay_apart),
		cmocka_unit_test(a_filter_finds_any_spelling_and_may_name_a_cluster),
		cmocka_unit_test(an_event_is_not_summed_with_a_part_of_itself),
		cmocka_unit_test(recordings_by_different_versions_of_perf_can_be_compared),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
