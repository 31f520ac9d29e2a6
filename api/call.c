#include "api/call.h"

fg_status fg_call_begin(fg_call *call, fg_error *error)
{
	*call = (fg_call){.ours = newlocale(LC_ALL_MASK, "C", NULL)};
	if (!call->ours)
		return fg_fail_memory(error);
	call->callers = uselocale(call->ours);
	return FG_OK;
}

fg_status fg_call_end(fg_call *call, fg_status status)
{
	if (call->ours) {
		uselocale(call->callers);
		freelocale(call->ours);
	}
	return status;
}
