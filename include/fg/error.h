#ifndef FG_ERROR_H
#define FG_ERROR_H

typedef enum fg_status {
	FG_OK = 0,
	FG_BAD_INPUT,	 /* The data is not what its format allows. */
	FG_BAD_ARGUMENT, /* The request makes no sense, whatever the data. */
	FG_IO_FAILED,	 /* The system refused to open, read or write. */
	FG_NO_MEMORY,
} fg_status;

/* Filled by a function that fails, and left alone by one that succeeds. The message names the
 * place and the cause. It may quote the input, so escape it before it reaches a terminal. */
typedef struct fg_error {
	char message[1024];
} fg_error;

#endif
