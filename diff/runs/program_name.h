/* What to call a shell command in a report or a log. Its variables and arguments may be secrets. */
#ifndef FG_DIFF_RUNS_PROGRAM_NAME_H
#define FG_DIFF_RUNS_PROGRAM_NAME_H

enum {
	FG_PROGRAM_NAME_SIZE = 201
};

/* Gives the program that each command runs, with only as many of its folders as tell the two
 * apart. A name is "" if the command runs several programs, or if there is any doubt. */
void fg_program_names(const char *const commands[2], char names[2][FG_PROGRAM_NAME_SIZE]);

#endif
