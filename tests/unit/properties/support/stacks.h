/* A profile as a plain list of lines. It shares no logic with the call tree, and so can say what
 * the right answer is. */
#ifndef FG_TESTS_PROPERTY_STACKS_H
#define FG_TESTS_PROPERTY_STACKS_H

#include "lib/profile/profile.h"

typedef struct stack {
	fg_str text; /* "main;parse" */
	fg_weight weights[FG_MOST_COLUMNS];
} stack;

/* Start from {.columns = ...}. A stack may be listed more than once. */
typedef struct stacks {
	size_t columns;
	stack *items;
	size_t count, capacity;
	fg_strings texts;
} stacks;

void stacks_add(stacks *list, fg_str text, const fg_weight *weights);
void stacks_free(stacks *list);
fg_weight stacks_total(const stacks *list, size_t column);

/* Takes the first name off `*rest`. Unlike fg_str_next_field, it gives an empty last name too. */
bool next_name(fg_str *rest, fg_str *name);

/* Appends what becomes of the stack `text`, or returns false to leave it out. */
typedef bool stack_rule(fg_buffer *out, fg_str text, const void *context);

stacks stacks_change(const stacks *list, stack_rule *rule, const void *context);
stack_rule reverse_names;

/* Line N is also the timeline's sample at N microseconds. */
fg_profile *profile_of(const stacks *list);

/* Fails unless the tree is sound: parents come first and weigh what they and their children do. */
stacks stacks_of(const fg_profile *profile);

void assert_weight(fg_weight got, fg_weight expected);

/* Equal stacks are summed first, in place, and those that weigh nothing do not count. */
void assert_same_stacks(stacks *got, stacks *expected);

/* The same for a profile, which is freed. */
void assert_holds(fg_profile *profile, stacks *expected);

#endif
