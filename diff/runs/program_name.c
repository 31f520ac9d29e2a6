/* This reads only the plainest shell syntax, and gives up on the rest: to mistake where a word ends
 * would be to publish a piece of an argument. */
#include "diff/runs/program_name.h"

#include <limits.h>

#include "lib/base/str.h"

#define OPERATORS ";&|()\n"

/* These go on to run their next word. */
#define WRAPPERS " env exec command time nice nohup "
/* These prepare or end a command, and are not what is measured. */
#define CHORES " cd export set unset ulimit umask . source true : echo printf exit "
#define KEYWORDS " if for while until case select function eval alias { ! [[ "

typedef struct shell_word {
	char text[PATH_MAX]; /* Without its quotes, and cut short if need be. */
	size_t length;
} shell_word;

static bool is_among(const shell_word *w, const char *list)
{
	for (fg_str rest = fg_str_of(list + 1), item; fg_str_next_field(&rest, ' ', &item);)
		if (fg_str_equal(item, fg_str_of(w->text)))
			return true;
	return false;
}

static const char *skip_identifier(const char *at)
{
	while (fg_is_letter(*at) || fg_is_digit(*at) || *at == '_')
		at++;
	return at;
}

static bool is_assignment(const shell_word *w)
{
	return *skip_identifier(w->text) == '=';
}

/* Whether `$` starts a substitution or a quotation that has a syntax of its own. */
static bool is_nested(const char *dollar)
{
	return dollar[1] == '{' ? *skip_identifier(dollar + 2) != '}'
				: fg_is_one_of(dollar[1], "(['");
}

/* Returns what follows the word, or NULL if its end is in doubt. */
static const char *take_word(const char *at, shell_word *w)
{
	char quote = 0;

	for (w->length = 0; *at && (quote || !fg_is_one_of(*at, OPERATORS "<> \t")); at++) {
		if (quote ? *at == quote : *at == '\'' || *at == '"') {
			quote = (char)(quote ? 0 : *at);
			continue;
		}
		if (quote != '\'' && (*at == '`' || (*at == '$' && is_nested(at))))
			return NULL;
		if (quote != '\'' && *at == '\\' && at[1] && *++at == '\n')
			continue;
		if (w->length + 1 < sizeof w->text)
			w->text[w->length++] = *at;
	}
	w->text[w->length] = '\0';
	return quote || *at == '(' ? NULL : at;
}

static bool find_program(const char *at, shell_word *program)
{
	bool wants_program = true, redirects = false;
	shell_word w;

	for (*program = (shell_word){0}; *(at += strspn(at, " \t"));) {
		if (*at == '#' || (at[0] == '<' && at[1] == '<') ||
		    (at[0] == '(' && (at[1] == '(' || !wants_program)))
			return false;
		if (*at == '<' || *at == '>') {
			redirects = true;
			at += 1 + fg_is_one_of(at[1], "&|");
			continue;
		}
		if (fg_is_one_of(*at, OPERATORS)) {
			/* In bash, `&>` is a redirection, and arguments may follow its file. */
			wants_program |= at[0] != '&' || at[1] != '>';
			at++;
			continue;
		}
		at = take_word(at, &w);
		if (!at)
			return false;

		const bool is_descriptor =
			fg_is_one_of(*at, "<>") && w.length == 1 && fg_is_digit(*w.text);
		const bool is_program = wants_program && !redirects && !is_descriptor &&
					w.length > 0 && !is_assignment(&w) &&
					!is_among(&w, WRAPPERS);

		redirects = false;
		if (!is_program)
			continue;
		wants_program = false;
		if (*w.text == '-' || strchr(w.text, '=') || is_among(&w, KEYWORDS))
			return false;
		if (is_among(&w, CHORES))
			continue;
		if (program->length > 0 && strcmp(program->text, w.text) != 0)
			return false;
		*program = w;
	}
	return true;
}

/* Where the part of `path` starts that has one folder more than the part at `tail`. */
static const char *widen(const char *path, const char *tail)
{
	for (tail -= tail > path; tail > path && tail[-1] != '/';)
		tail--;
	return tail;
}

void fg_program_names(const char *const commands[2], char names[2][FG_PROGRAM_NAME_SIZE])
{
	shell_word programs[2];
	const char *tails[2];

	for (int side = 0; side < 2; side++) {
		if (!find_program(commands[side], &programs[side]))
			*programs[side].text = '\0';
		tails[side] = fg_str_basename(fg_str_of(programs[side].text)).data;
	}
	while (strcmp(programs[0].text, programs[1].text) != 0 && strcmp(tails[0], tails[1]) == 0)
		for (int side = 0; side < 2; side++)
			tails[side] = widen(programs[side].text, tails[side]);
	for (int side = 0; side < 2; side++) {
		const size_t length = strlen(tails[side]);

		/* A program with a space in its name is more likely a command in quotes too many.
		 */
		if (length < FG_PROGRAM_NAME_SIZE && !strpbrk(tails[side], "$ \t\n") &&
		    !strstr(programs[side].text, " -") && !strstr(programs[side].text, "://"))
			memcpy(names[side], tails[side], length + 1);
		else
			*names[side] = '\0';
	}
}
