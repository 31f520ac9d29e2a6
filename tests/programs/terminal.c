/* Runs a command on a terminal of its own. Standard input is typed there, and what the terminal
 * shows goes to standard output, until nothing has it open. */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

static int copy_some(int from, int to)
{
	char bytes[4096];
	ssize_t count = read(from, bytes, sizeof bytes);

	return count > 0 && write(to, bytes, (size_t)count) == count;
}

int main(int argc, char **argv)
{
	int master = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC), status = 0;

	if (argc < 2 || master < 0 || grantpt(master) != 0 || unlockpt(master) != 0)
		return 99;
	int slave = open(ptsname(master), O_RDWR | O_NOCTTY | O_CLOEXEC);

	if (fork() == 0) {
		/* A background job or nohup would pass them on ignored. */
		signal(SIGINT, SIG_DFL);
		signal(SIGQUIT, SIG_DFL);
		signal(SIGHUP, SIG_DFL);
		setsid();
		ioctl(slave, TIOCSCTTY, 0);
		for (int fd = 0; fd <= STDERR_FILENO; fd++)
			dup2(slave, fd);
		execvp(argv[1], argv + 1);
		_exit(99);
	}
	close(slave);
	for (struct pollfd ends[] = {{STDIN_FILENO, POLLIN, 0}, {master, POLLIN, 0}};
	     poll(ends, 2, -1) > 0;) {
		if (ends[0].revents && !copy_some(STDIN_FILENO, master))
			ends[0].fd = -1;
		if (ends[1].revents && !copy_some(master, STDOUT_FILENO))
			break;
	}
	wait(&status);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
