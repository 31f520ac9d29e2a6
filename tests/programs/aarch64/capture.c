/* Writes the registers and stack that a timer finds, as the kernel would sample them. Every
 * function here and in work.c has one caller, so the true stack follows from the interrupted
 * function. Usage: capture COUNT >FILE */
#include "capture.h"

#ifdef __aarch64__ /* The linters read this file on any host. */

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

#define HAS_RESTORER 0x04000000

void work(void);
void on_signal(int number);
void signal_return(void);
void from_generated(void);

/* As in the vdso and in musl: no CFI. qemu's own trampoline may lie in no file. */
__asm__(".text\n"
	"nop\n"
	".type signal_return, %function\n"
	"signal_return: mov x8, #139\n"
	"svc #0\n"
	".size signal_return, . - signal_return\n");

static void (*generated)(void (*callee)(void));
static uintptr_t stack_top;
static volatile sig_atomic_t wanted;

static void start_timer(void)
{
	static unsigned turn;

	setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 60 + turn++ % 37}, NULL);
}

static void take_sample(int number, siginfo_t *info, void *context)
{
	const mcontext_t *machine = &((ucontext_t *)context)->uc_mcontext;
	captured_sample sample = {.stack_size = stack_top - machine->sp};

	(void)number, (void)info;
	memcpy(sample.registers, machine->regs, sizeof machine->regs);
	sample.registers[CAPTURED_SP] = machine->sp;
	sample.registers[CAPTURED_PC] = machine->pc;
	if (write(STDOUT_FILENO, &sample, sizeof sample) != sizeof sample ||
	    write(STDOUT_FILENO, (void *)machine->sp, sample.stack_size) != (long)sample.stack_size)
		_exit(1);
	if (--wanted == 0)
		_exit(0);
	start_timer();
}

static void write_mappings(void)
{
	FILE *maps = fopen("/proc/self/maps", "r");
	char line[4200], range[2][17], offset[17], mode[5], path[4097];

	while (maps && fgets(line, sizeof line, maps))
		if (sscanf(line, "%16[^-]-%16s %4s %16s %*s %*s %4096[^\n]", range[0], range[1],
			   mode, offset, path) == 5 &&
		    path[0] == '/')
			printf("%s %s %s %s\n", range[0], range[1], offset, path);
	printf("\n");
	fflush(stdout);
}

static int generate_code(void)
{
	static const uint32_t code[] = {
		0xa9be7bfd, /* stp x29, x30, [sp, #-32]! */
		0x910003fd, /* mov x29, sp */
		0xd63f0000, /* blr x0 */
		0xa8c27bfd, /* ldp x29, x30, [sp], #32 */
		0xd65f03c0, /* ret */
	};
	char *page = mmap(NULL, sizeof code, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (page == MAP_FAILED)
		return -1;
	memcpy(page, code, sizeof code);
	__builtin___clear_cache(page, page + sizeof code);
	generated = (void (*)(void (*)(void)))page;
	printf("%lx %lx 0 \n", (uintptr_t)page, (uintptr_t)page + sizeof code);
	return 0;
}

/* A leaf, so that the handler's caller can be found only through the saved link register. */
static __attribute__((noipa)) void send_signal(long pid)
{
	register long first __asm__("x0") = pid, second __asm__("x1") = SIGUSR1;
	register long call __asm__("x8") = SYS_kill;

	__asm__ volatile("svc #0" : "+r"(first) : "r"(second), "r"(call) : "memory");
}

static __attribute__((noipa)) void run(long pid)
{
	for (;;) {
		for (int i = 0; i < 8; i++) {
			work();
			generated(from_generated);
		}
		send_signal(pid);
	}
}

int main(int argc, char **argv)
{
	struct {
		void (*handler)(int);
		unsigned long flags;
		void (*restorer)(void);
		uint64_t mask;
	} nested = {on_signal, HAS_RESTORER, signal_return, 0};
	struct sigaction timer = {.sa_sigaction = take_sample, .sa_flags = SA_SIGINFO};
	long pid = getpid();

	if (argc != 2 || generate_code() || sigfillset(&timer.sa_mask) ||
	    sigaction(SIGALRM, &timer, NULL) ||
	    syscall(SYS_rt_sigaction, SIGUSR1, &nested, NULL, sizeof nested.mask))
		return 2;
	stack_top = (uintptr_t)argv;
	wanted = (int)strtol(argv[1], NULL, 10);
	write_mappings();
	start_timer();
	run(pid);
}

#endif
