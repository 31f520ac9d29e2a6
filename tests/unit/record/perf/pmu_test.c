#include "record/perf/pmu.h"

#include <ftw.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/io/output.h"
#include "tests/unit/support/unit.h"

static void put(const char *root, const char *pmu, const char *name, const char *text)
{
	const char *const steps[] = {"bus", "event_source", "devices", pmu};
	fg_buffer path = {0};
	fg_error error;

	fg_buffer_add_text(&path, root);
	for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
		fg_buffer_printf(&path, "/%s", steps[i]);
		assert_int_equal(fg_make_folder(fg_buffer_text(&path), &error), FG_OK);
	}
	fg_buffer_printf(&path, "/%s", name);
	FILE *file = fopen(fg_buffer_text(&path), "we");

	assert_non_null(file);
	fprintf(file, "%s\n", text);
	fclose(file);
	fg_buffer_free(&path);
}

static int remove_entry(const char *path, const struct stat *file, int kind,
			struct FTW *module_path)
{
	(void)file, (void)kind, (void)module_path;
	return remove(path);
}

static fg_pmus find_with_small_cores(const char *small_cores)
{
	char root[] = "/tmp/fg-sysfs.XXXXXX";
	fg_pmus pmus = {0};

	assert_non_null(mkdtemp(root));
	put(root, "software", "type", "1");
	put(root, "uncore_imc_0", "type", "20");
	put(root, "uncore_imc_0", "cpumask", "0");
	put(root, "cpu_core", "type", "4");
	put(root, "cpu_core", "cpus", "0-3");
	put(root, "cpu_atom", "type", "10");
	put(root, "cpu_atom", "cpus", small_cores);
	assert_true(fg_pmus_find(&pmus, root));
	nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
	return pmus;
}

TEST(each_cpu_of_a_hybrid_gets_its_own_unit)
{
	fg_pmus pmus = find_with_small_cores("4-5,8");
	const fg_pmu *big = fg_pmus_of_cpu(&pmus, 3), *small = fg_pmus_of_cpu(&pmus, 8);

	assert_int_equal(pmus.count, 2);
	assert_int_equal(pmus.items[0].type, 4);
	assert_int_equal(fg_pmu_config(big, PERF_TYPE_HARDWARE, 1), 0x400000001);
	assert_int_equal(fg_pmu_config(small, PERF_TYPE_HARDWARE, 1), 0xa00000001);
	assert_int_equal(fg_pmu_config(small, PERF_TYPE_SOFTWARE, 1), 1);
	assert_null(fg_pmus_of_cpu(&pmus, 6));
	fg_pmus_free(&pmus);
}

TEST(one_kind_of_core_keeps_the_plain_config)
{
	fg_pmus pmus = find_with_small_cores("");

	assert_int_equal(pmus.count, 0);
	assert_int_equal(fg_pmu_config(fg_pmus_of_cpu(&pmus, 0), PERF_TYPE_HARDWARE, 1), 1);
}

TEST(a_missing_sysfs_is_no_failure)
{
	fg_pmus pmus = {0};

	assert_true(fg_pmus_find(&pmus, "/nonexistent"));
	assert_int_equal(pmus.count, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_cpu_of_a_hybrid_gets_its_own_unit),
		cmocka_unit_test(one_kind_of_core_keeps_the_plain_config),
		cmocka_unit_test(a_missing_sysfs_is_no_failure),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
