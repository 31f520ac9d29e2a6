/* Even in a static program, these calls load libraries, and crash if those belong to another
 * version of glibc. libdw and libxml2 refer to them, and cope with their failure. The linker's
 * --wrap sends the calls here. */
#include <netdb.h>
#include <stddef.h>

void *__wrap_dlopen(const char *path, int flags);
int __wrap_getaddrinfo(const char *host, const char *service, const struct addrinfo *hints,
		       struct addrinfo **found);
struct hostent *__wrap_gethostbyname(const char *host);

void *__wrap_dlopen(const char *path, int flags)
{
	(void)path, (void)flags;
	return NULL;
}

int __wrap_getaddrinfo(const char *host, const char *service, const struct addrinfo *hints,
		       struct addrinfo **found)
{
	(void)host, (void)service, (void)hints, (void)found;
	return EAI_FAIL;
}

struct hostent *__wrap_gethostbyname(const char *host)
{
	(void)host;
	return NULL;
}
