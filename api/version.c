#include <fg/api.h>
#include <fg/version.h>

const char *fg_version(void)
{
	return FG_VERSION;
}
