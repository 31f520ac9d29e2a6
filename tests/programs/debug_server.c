/* debug_server [FILE ID]: prints a port on the loopback address, and then answers requests for ID
 * with FILE, and others with 404. Without arguments it never answers. It ends after a minute. */
#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static void answer(int peer, const char *path, const char *id)
{
	char block[4096] = "";
	FILE *file = read(peer, block, sizeof block - 1) > 0 && strstr(block, id)
			     ? fopen(path, "rb")
			     : NULL;

	dprintf(peer, "HTTP/1.0 %s\r\n\r\n", file ? "200 OK" : "404 Not Found");
	if (!file)
		return;
	for (size_t length; (length = fread(block, 1, sizeof block, file)) > 0;)
		if (send(peer, block, length, MSG_NOSIGNAL) < 0)
			break;
	fclose(file);
}

int main(int argc, char **argv)
{
	struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
	socklen_t size = sizeof address;
	int listener = socket(AF_INET, SOCK_STREAM, 0);

	if (listener < 0 || bind(listener, (void *)&address, size) != 0 ||
	    listen(listener, 16) != 0 || getsockname(listener, (void *)&address, &size) != 0)
		return 1;
	dprintf(STDOUT_FILENO, "%d\n", ntohs(address.sin_port));
	alarm(60);
	for (int peer; (peer = accept(listener, NULL, NULL)) >= 0;) {
		if (argc < 3)
			continue;
		answer(peer, argv[1], argv[2]);
		close(peer);
	}
	return 1;
}
