/* Stands in for ICU, which would add 30 MB and the C++ library for the sake of rare encodings.
 * libxml2 reads UTF-8, UTF-16, Latin-1 and ASCII by itself, and refuses the rest by name. ICU's
 * header gives these functions their versioned names. */
#include <libxml/xmlversion.h>
#include <stddef.h>

#ifdef LIBXML_ICU_ENABLED
#include <unicode/ucnv.h>

UConverter *ucnv_open(const char *name, UErrorCode *status)
{
	(void)name;
	*status = U_UNSUPPORTED_ERROR;
	return NULL;
}

/* No converter is ever opened, so the rest only has to link. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters,readability-*) */

void ucnv_close(UConverter *converter)
{
}

void ucnv_convertEx(UConverter *to, UConverter *from, char **target, const char *target_end,
		    const char **source, const char *source_end, UChar *pivot, UChar **pivot_source,
		    UChar **pivot_target, const UChar *pivot_end, UBool reset, UBool flush,
		    UErrorCode *status)
{
	*status = U_UNSUPPORTED_ERROR;
}

void ucnv_setFromUCallBack(UConverter *converter, UConverterFromUCallback action,
			   const void *context, UConverterFromUCallback *old_action,
			   const void **old_context, UErrorCode *status)
{
	*status = U_UNSUPPORTED_ERROR;
}

void ucnv_setToUCallBack(UConverter *converter, UConverterToUCallback action, const void *context,
			 UConverterToUCallback *old_action, const void **old_context,
			 UErrorCode *status)
{
	*status = U_UNSUPPORTED_ERROR;
}

void UCNV_FROM_U_CALLBACK_STOP(const void *context, UConverterFromUnicodeArgs *arguments,
			       const UChar *units, int32_t length, UChar32 character,
			       UConverterCallbackReason reason, UErrorCode *status)
{
}

void UCNV_TO_U_CALLBACK_STOP(const void *context, UConverterToUnicodeArgs *arguments,
			     const char *units, int32_t length, UConverterCallbackReason reason,
			     UErrorCode *status)
{
}

/* NOLINTEND(misc-unused-parameters,readability-*) */
#endif
