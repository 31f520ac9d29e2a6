/* Threads share const objects. A race seldom changes a result, so after a change to what they
 * share, also build this with -fsanitize=thread. That cannot see the locks of GLib and fontconfig,
 * so its reports from under render/backends/png.c mean nothing. */
#include <pthread.h>

#include "lib/base/array.h"
#include "tests/unit/api/calling.h"

enum {
	THREADS = 4
};

/* Between them they use every outside library. */
static const char *const inputs[] = {
	"samples/formats/xctrace/app.xml",	"samples/formats/flamegraph-svg/inferno.svg",
	"samples/formats/fg-picture/shop.svg",	"samples/formats/perf-data/shop.data",
	"samples/formats/perf-script/shop.txt", "samples/formats/pprof/rust.pb",
	"samples/formats/pprof/cpu.pb.gz",	"samples/formats/cpuprofile/app.cpuprofile",
	"samples/formats/jfr/app.jfr",
};
static const char *const profile_formats[] = {"png",  "svg", "html",   "text",	"csv",
					      "json", "md",  "folded", "pprof", "speedscope"};
static const char *const diff_formats[] = {"png",  "svg", "html",  "text",  "csv",
					   "json", "md",  "junit", "folded"};

typedef struct shared {
	fg_options *options;
	fg_profile *runs[2];
	fg_diff *diff;
	pthread_barrier_t start;
} shared;

/* cmocka's assertions are for the main thread, so each worker only collects what it got. */
typedef struct worker {
	shared *shared;
	pthread_t thread;
	FILE *results;
	char *bytes;
	size_t size;
	fg_error error;
} worker;

static fg_walk collect_node(void *results, const fg_visit *node)
{
	fprintf(results, "%zu %s %g %g\n", node->depth, node->name, node->total[0], node->total[1]);
	return FG_WALK_ON;
}

static void collect(worker *w, fg_status status, char *data, size_t size)
{
	if (status == FG_OK)
		fwrite(data, 1, size, w->results);
	free(data);
}

static void write_profile(worker *w, const fg_profile *profile, const char *format)
{
	char *data;
	size_t size;
	const fg_status status = fg_profile_write_memory(profile, format, w->shared->options, &data,
							 &size, &w->error);

	collect(w, status, data, size);
}

static void write_diff(worker *w, const fg_diff *diff, const char *format)
{
	char *data;
	size_t size;
	const fg_status status =
		fg_diff_write_memory(diff, format, w->shared->options, &data, &size, &w->error);

	collect(w, status, data, size);
}

static void walk_and_release(worker *w, fg_profile *profile)
{
	if (profile)
		fg_profile_walk(profile, collect_node, w->results, &w->error);
	fg_profile_release(profile);
}

static void *work(void *context)
{
	worker *w = context;
	shared *s = w->shared;
	fg_profile *made;
	fg_diff *diff;

	for (size_t i = 0; i < FG_COUNT_OF(inputs); i++) {
		pthread_barrier_wait(&s->start);
		fg_profile_read(inputs[i], s->options, &made, &w->error);
		walk_and_release(w, made);
	}
	for (size_t i = 0; i < FG_COUNT_OF(profile_formats); i++)
		write_profile(w, s->runs[0], profile_formats[i]);
	for (size_t i = 0; i < FG_COUNT_OF(diff_formats); i++)
		write_diff(w, s->diff, diff_formats[i]);
	fg_profile_walk(fg_diff_profile(s->diff), collect_node, w->results, &w->error);
	fg_profile_transform(s->runs[0], s->options, &made, &w->error);
	walk_and_release(w, made);
	fg_profile_sum(s->runs, 2, s->options, &made, &w->error);
	walk_and_release(w, made);
	if (fg_diff_make(s->runs, 1, s->runs + 1, 1, s->options, &diff, &w->error) == FG_OK)
		write_diff(w, diff, "json");
	fg_diff_release(diff);
	return NULL;
}

static void run_workers(shared *s, worker *workers, unsigned count)
{
	assert_int_equal(pthread_barrier_init(&s->start, NULL, count), 0);
	for (worker *w = workers; w < workers + count; w++) {
		*w = (worker){.shared = s};
		w->results = open_memstream(&w->bytes, &w->size);
		assert_non_null(w->results);
		assert_int_equal(pthread_create(&w->thread, NULL, work, w), 0);
	}
	for (worker *w = workers; w < workers + count; w++) {
		assert_int_equal(pthread_join(w->thread, NULL), 0);
		assert_int_equal(fclose(w->results), 0);
	}
	pthread_barrier_destroy(&s->start);
	for (worker *w = workers; w < workers + count; w++)
		assert_string_equal(w->error.message, "");
}

TEST(threads_that_share_objects_get_what_one_thread_gets)
{
	static const char *const settings[][2] = {
		{"focus", "."},	    {"hide", "^load$"}, {"rename", "read=fetch"},
		{"demangle", NULL}, {"highlight", "a"}, {"budget", "fetch=10%"},
		{"width", "400"},
	};
	shared s = {
		.options = fg_options_new(),
		.runs = {parsed("app-1;load;read 200\napp-1;_ZN4shop3payEv 1\napp-1;draw.cold 90\n",
				NULL),
			 parsed("app-2;load;read 900\napp-2;_ZN4shop3payEv 1\napp-2;draw 95\n",
				NULL)}};
	worker together[THREADS], alone;
	fg_error error;

	assert_non_null(s.options);
	for (size_t i = 0; i < FG_COUNT_OF(settings); i++)
		assert_int_equal(fg_options_set(s.options, settings[i][0], settings[i][1], &error),
				 FG_OK);
	assert_int_equal(fg_diff_make(s.runs, 1, s.runs + 1, 1, s.options, &s.diff, &error), FG_OK);
	/* The threads go first, so that they also race for whatever is set up on first use. */
	run_workers(&s, together, THREADS);
	run_workers(&s, &alone, 1);
	for (worker *w = together; w < together + THREADS; w++) {
		assert_int_equal(w->size, alone.size);
		assert_true(memcmp(w->bytes, alone.bytes, alone.size) == 0);
		free(w->bytes);
	}
	free(alone.bytes);
	fg_diff_release(s.diff);
	fg_profile_release(s.runs[0]);
	fg_profile_release(s.runs[1]);
	fg_options_release(s.options);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(threads_that_share_objects_get_what_one_thread_gets),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
