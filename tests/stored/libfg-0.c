/* What programs built against libfg.so.0 rely on. It stops compiling if a header changes any of it.
 * Lines are only ever added. */
#include <fg/diff.h>

/* NOLINTBEGIN(readability-redundant-declaration): a declaration that differs is the error. */
typedef void fg_note_handler(void *, const char *);
typedef fg_walk fg_visitor(void *, const fg_visit *);

const char *fg_version(void);

fg_options *fg_options_new(void);
void fg_options_release(fg_options *);
fg_status fg_options_set(fg_options *, const char *, const char *, fg_error *);
void fg_options_on_note(fg_options *, fg_note_handler *, void *);

fg_status fg_profile_read(const char *, const fg_options *, fg_profile **, fg_error *);
fg_status fg_profile_parse(const void *, size_t, const fg_options *, fg_profile **, fg_error *);
void fg_profile_release(fg_profile *);
fg_status fg_profile_transform(const fg_profile *, const fg_options *, fg_profile **, fg_error *);
fg_status fg_profile_sum(fg_profile *const *, size_t, const fg_options *, fg_profile **,
			 fg_error *);
size_t fg_profile_columns(const fg_profile *);
const char *fg_profile_unit(const fg_profile *, size_t);
const char *fg_profile_event(const fg_profile *, size_t);
double fg_profile_total(const fg_profile *, size_t);
int fg_profile_is_partial(const fg_profile *, size_t);
fg_status fg_profile_walk(const fg_profile *, fg_visitor *, void *, fg_error *);
fg_status fg_profile_write(const fg_profile *, const char *, const fg_options *, const char *,
			   fg_error *);
fg_status fg_profile_write_memory(const fg_profile *, const char *, const fg_options *, char **,
				  size_t *, fg_error *);

fg_status fg_diff_make(fg_profile *const *, size_t, fg_profile *const *, size_t, const fg_options *,
		       fg_diff **, fg_error *);
void fg_diff_release(fg_diff *);
const fg_profile *fg_diff_profile(const fg_diff *);
fg_verdict fg_diff_verdict(const fg_diff *);
const char *fg_diff_headline(const fg_diff *);
size_t fg_diff_exceeded_budgets(const fg_diff *);
fg_status fg_diff_write(const fg_diff *, const char *, const fg_options *, const char *,
			fg_error *);
fg_status fg_diff_write_memory(const fg_diff *, const char *, const fg_options *, char **, size_t *,
			       fg_error *);
/* NOLINTEND(readability-redundant-declaration) */

#define KEPT(fact) _Static_assert(fact, #fact)

KEPT(FG_OK == 0 && FG_BAD_INPUT == 1 && FG_BAD_ARGUMENT == 2);
KEPT(FG_IO_FAILED == 3 && FG_NO_MEMORY == 4);
KEPT(FG_WALK_ON == 0 && FG_WALK_SKIP_CALLEES == 1 && FG_WALK_STOP == 2);
KEPT(FG_NO_REGRESSION == 0 && FG_REGRESSION == 1 && FG_INCONCLUSIVE == 2);
KEPT(sizeof(fg_error) == 1024 && offsetof(fg_error, message) == 0);

struct released_visit {
	const char *name, *module, *kind;
	size_t depth;
	double self[2], total[2];
	uint64_t whole_self[2], whole_total[2];
};

#define TYPE_OF(structure, field) __typeof__(((structure *)0)->field)
#define KEPT_FIELD(field)                                                                          \
	KEPT(offsetof(fg_visit, field) == offsetof(struct released_visit, field) &&                \
	     __builtin_types_compatible_p(TYPE_OF(fg_visit, field),                                \
					  TYPE_OF(struct released_visit, field)))

KEPT_FIELD(name);
KEPT_FIELD(module);
KEPT_FIELD(kind);
KEPT_FIELD(depth);
KEPT_FIELD(self);
KEPT_FIELD(total);
KEPT_FIELD(whole_self);
KEPT_FIELD(whole_total);
