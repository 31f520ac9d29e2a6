/* Usage: snapshot take PID    writes a snapshot of the stopped process's first thread with frames
 *        snapshot replay N    reads one, replays N damaged copies, and prints the frames of the
 * whole
 */
#include <fcntl.h>
#include <unistd.h>

#include "lib/io/kernel_file.h"
#include "record/proc/procfs.h"
#include "record/proc/remote_memory.h"
#include "record/runtimes/table.h"
#include "tests/fuzz/snapshot.h"
#include "tests/fuzz/target.h"

typedef struct taking {
	uint32_t pid;
	fg_image image;
	uint64_t bias;
	fg_buffer out;
} taking;

static void add_piece(fg_buffer *out, snapshot_kind kind, uint64_t address, fg_str bytes)
{
	const snapshot_piece piece = {kind, (uint32_t)bytes.len, address};

	fg_buffer_add(out, FG_BYTES_OF(piece));
	fg_buffer_add(out, bytes);
}

static size_t read_and_keep(void *context, uint64_t address, uint8_t *out, size_t size)
{
	taking *t = context;

	size = fg_remote_memory_read(t->pid, address, out, size);
	add_piece(&t->out, SNAPSHOT_MEMORY, address, (fg_str){(const char *)out, size});
	return size;
}

static void find_runtime(void *context, const fg_record *record)
{
	taking *t = context;
	const fg_mapped_file *map = &record->map;
	const int fd =
		record->kind == FG_RECORD_MAP && !t->image.runtime ? open(map->path, O_RDONLY) : -1;

	if (fd < 0)
		return;
	/* V8 maps a part of its code a second time. */
	if (fg_runtimes_recognise(&t->image, map->path, fd) && map->offset <= t->image.code_offset)
		t->bias = map->start + t->image.code_offset - map->offset - t->image.code_address;
	else
		fg_image_free(&t->image);
	close(fd);
}

static snapshot_sample describe_thread(const taking *t, pid_t tid)
{
	snapshot_sample sample = {0,
				  (uint32_t)tid,
				  t->bias,
				  t->image.header_address,
				  t->image.code_address,
				  t->image.code_size,
				  t->image.header,
				  {0}};
	fg_kernel_file file;

	while (fg_runtimes[sample.runtime] != t->image.runtime)
		sample.runtime++;
	fg_kernel_file_open(&file, "/proc/%u/task/%d/syscall", t->pid, tid);
	for (const char *word; (word = fg_kernel_file_next(&file, ' '));) {
		sample.registers[FG_RSP] = sample.registers[FG_RIP];
		sample.registers[FG_RIP] = strtoull(word, NULL, 16);
	}
	fg_kernel_file_close(&file);
	return sample;
}

static bool take_thread(taking *t, pid_t tid)
{
	static uint8_t stack[32768];
	const snapshot_sample sample = describe_thread(t, tid);
	const uint64_t sp = sample.registers[FG_RSP];
	const size_t size = fg_remote_memory_read(t->pid, sp, stack, sizeof stack);
	fg_strings names = {0};
	fg_capture capture = {0};
	fg_process_memory memory = {read_and_keep, .context = t};
	fg_inspection in = {&t->image,
			    t->bias,
			    true,
			    &names,
			    &memory,
			    .capture = &capture,
			    .tid = sample.tid,
			    .is_first_thread = true,
			    .time = 5000000000,
			    .is_stopped = true};

	t->out.len = 0;
	add_piece(&t->out, SNAPSHOT_SAMPLE, 0, FG_BYTES_OF(sample));
	add_piece(&t->out, SNAPSHOT_STACK, sp, (fg_str){(const char *)stack, size});
	fg_registers_set(&in.registers, FG_RSP, sp);
	fg_registers_set(&in.registers, FG_RIP, sample.registers[FG_RIP]);
	fg_peek_begin(&memory, (fg_memory){sp, stack, size, .word_size = FG_WORD});

	const bool has_frames = fg_inspection_capture(&in, false) && capture.frame_count > 0;

	fg_inspection_free(&in);
	fg_capture_free(&capture);
	fg_strings_free(&names);
	return has_frames;
}

static int take(uint32_t pid)
{
	taking t = {.pid = pid};
	fg_id_list threads = {0};
	fg_buffer symbol = {0};
	bool is_taken = false;

	fg_procfs_describe(pid, 0, find_runtime, &t);
	fg_procfs_list_threads((pid_t)pid, &threads);
	for (size_t i = 0; t.image.runtime && i < threads.count && !is_taken; i++)
		is_taken = take_thread(&t, threads.items[i]);
	for (size_t i = 0; i < t.image.names.count; i++) {
		fg_buffer_set(&symbol, FG_BYTES_OF(t.image.exports[i].size));
		fg_buffer_add(&symbol, t.image.names.items[i]);
		add_piece(&t.out, SNAPSHOT_SYMBOL, t.image.exports[i].address,
			  fg_buffer_str(&symbol));
	}
	if (is_taken)
		fwrite(t.out.data, 1, t.out.len, stdout);
	free(threads.items);
	fg_buffer_free(&symbol);
	fg_buffer_free(&t.out);
	fg_image_free(&t.image);
	return !is_taken;
}

/* Changes a few words of what was read: to noise, or to an address that may close a loop. */
static void damage(fg_buffer *copy, unsigned short seed[3])
{
	snapshot_piece piece;
	size_t count = 0;

	for (size_t at = 0; at < copy->len; at += sizeof piece + piece.size, count++)
		memcpy(&piece, copy->data + at, sizeof piece);
	for (size_t at = 0; at < copy->len; at += sizeof piece + piece.size) {
		memcpy(&piece, copy->data + at, sizeof piece);
		if (piece.kind == SNAPSHOT_SYMBOL || piece.size == 0 ||
		    erand48(seed) * (double)count > 6)
			continue;
		const size_t width = piece.size < FG_WORD ? piece.size : FG_WORD;
		const uint64_t values[] = {piece.address, 0, UINT64_MAX, (uint64_t)jrand48(seed),
					   (uint64_t)nrand48(seed) % 300};

		memcpy(copy->data + at + sizeof piece +
			       (size_t)nrand48(seed) % (piece.size / width) * width,
		       &values[(size_t)nrand48(seed) % FG_COUNT_OF(values)], width);
	}
}

static int replay(long rounds)
{
	unsigned short seed[3] = {2, 0, 26};
	fg_buffer whole = {0}, copy = {0}, frames = {0};
	char chunk[FG_PAGE];

	for (size_t got; (got = fread(chunk, 1, sizeof chunk, stdin)) > 0;)
		fg_buffer_add(&whole, (fg_str){chunk, got});
	for (long i = 0; i < rounds; i++) {
		fg_buffer_set(&copy, fg_buffer_str(&whole));
		damage(&copy, seed);
		fuzz_runtime(fg_buffer_str(&copy));
	}
	snapshot_replay(fg_buffer_str(&whole), &frames);
	fputs(fg_buffer_text(&frames), stdout);
	fg_buffer_free(&whole);
	fg_buffer_free(&copy);
	fg_buffer_free(&frames);
	return 0;
}

int main(int argc, char **argv)
{
	if (argc != 3)
		return 2;
	const long number = strtol(argv[2], NULL, 10);

	return strcmp(argv[1], "take") == 0 ? take((uint32_t)number) : replay(number);
}
