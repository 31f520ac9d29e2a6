#include "lib/cli/options.h"

#include <fg/version.h>

#include "lib/base/array.h"
#include "lib/cli/help.h"
#include "lib/cli/values.h"
#include "lib/io/output.h"

enum {
	MOST_GROUPS = 24,
	MOST_OPTIONS = 256,
};

typedef struct common_options {
	const char *output;
	bool quiet, help, version;
	fg_help_writer *generate;
} common_options;

static fg_status set_generate(void *field, const char *text, fg_error *error)
{
	static const char *const names[] = {"man", "bash", "zsh", "fish", NULL};
	static fg_help_writer *const writers[] = {fg_man_page_write, fg_completions_write_bash,
						  fg_completions_write_zsh,
						  fg_completions_write_fish};
	int chosen;
	const fg_status status = fg_value_choose(text, names, &chosen, error);

	if (status == FG_OK)
		*(fg_help_writer **)field = writers[chosen];
	return status;
}

static const fg_option common_table[] = {
	{"output", 'o', "FILE", fg_set_text, offsetof(common_options, output),
	 "write to FILE in place of standard output"},
	{"quiet", 'q', NULL, fg_set_true, offsetof(common_options, quiet),
	 "print errors only, and no notes"},
	{"help", 'h', NULL, fg_set_true, offsetof(common_options, help), "show this help"},
	{"version", 'V', NULL, fg_set_true, offsetof(common_options, version), "show the version"},
	{"generate", 0, "KIND", set_generate, offsetof(common_options, generate), NULL},
	{0},
};

typedef struct given_option {
	const fg_option *option;
	const void *field;
	const char *value;
} given_option;

typedef struct option_parser {
	fg_option_group groups[MOST_GROUPS];
	const char *tool;
	char **next; /* The arguments not yet taken, ending with NULL. */
	given_option given[MOST_OPTIONS];
	size_t given_count;
} option_parser;

/* Shows nothing past `end`: the flag may be meant for a program, and its value be a secret. */
static fg_status refuse_unknown(const option_parser *p, const char *argument, const char *end,
				fg_str name, fg_error *error)
{
	const char *likely = fg_help_suggest(p->groups, name);
	const int length = (int)((likely ? name.data + name.len : end) - argument);

	if (likely)
		return fg_fail(error, FG_BAD_ARGUMENT, "unknown option %.*s; did you mean --%s?",
			       length, argument, likely);
	return fg_fail(error, FG_BAD_ARGUMENT, "unknown option %.*s; %s --help lists them", length,
		       argument, p->tool);
}

static bool is_option(const char *argument)
{
	return argument[0] == '-' && argument[1] != '\0';
}

static bool takes_several(const fg_option *option)
{
	return option->value && fg_str_ends_with(fg_str_of(option->value), FG_STR("..."));
}

static bool may_be_repeated(const fg_option *option)
{
	return option->set == fg_add_text ||
	       (option->help && strstr(option->help, "may be repeated"));
}

/* Options with one setter and one field are aliases. Of two values for them, one would be lost. */
static fg_status check_repeat(option_parser *p, given_option now, fg_error *error)
{
	if (may_be_repeated(now.option))
		return FG_OK;
	for (const given_option *old = p->given; old < p->given + p->given_count; old++) {
		if (old->field != now.field || old->option->set != now.option->set)
			continue;
		if (old->value && now.value ? strcmp(old->value, now.value) == 0
					    : old->value == now.value)
			return FG_OK;
		if (!old->value || !now.value || old->option != now.option)
			return fg_fail(
				error, FG_BAD_ARGUMENT,
				"--%s and --%s set the same thing, and differ; give one of them",
				old->option->name, now.option->name);
		return fg_fail(
			error, FG_BAD_ARGUMENT,
			"--%s is given twice, as '%s' and '%s'; it takes one value, which holds "
			"for the whole command",
			now.option->name, old->value, now.value);
	}
	if (p->given_count < FG_COUNT_OF(p->given))
		p->given[p->given_count++] = now;
	return FG_OK;
}

/* `value` is what was attached to the option, or NULL. */
static fg_status apply(option_parser *p, const fg_option *option, void *field, const char *value,
		       fg_error *error)
{
	const char letter[] = {option->letter, '\0'};
	const char *dashes = option->name ? "--" : "-";
	const char *name = option->name ? option->name : letter;

	if (!option->value && value)
		return fg_fail(error, FG_BAD_ARGUMENT, "%s%s takes no value", dashes, name);
	if (option->value && !value) {
		if (!*p->next || (takes_several(option) && is_option(*p->next)))
			return fg_fail(error, FG_BAD_ARGUMENT, "%s%s needs a value: %s", dashes,
				       name, option->value);
		value = *p->next++;
	}
	fg_status status = option->set(field, value, error);

	while (status == FG_OK && takes_several(option) && *p->next && !is_option(*p->next)) {
		value = *p->next++;
		status = option->set(field, value, error);
	}
	if (status != FG_OK && value)
		fg_error_prefix(error, "%s%s '%s'", dashes, name, value);
	return status == FG_OK && option->name && !takes_several(option)
		       ? check_repeat(p, (given_option){option, field, value}, error)
		       : status;
}

static fg_status parse_name(option_parser *p, const char *argument, size_t dashes, fg_error *error)
{
	fg_str name = {argument + dashes, strcspn(argument + dashes, "=")};
	void *field;
	const fg_option *option = fg_option_find(p->groups, name, 0, &field);

	if (!option)
		return refuse_unknown(p, argument, name.data + name.len, name, error);
	return apply(p, option, field, name.data[name.len] ? name.data + name.len + 1 : NULL,
		     error);
}

static fg_status parse_letters(option_parser *p, const char *argument, fg_error *error)
{
	fg_str whole = {argument + 1, strcspn(argument + 1, "=")};
	fg_status status = FG_OK;
	void *field;

	/* Perl's option parser takes -title for --title, and scripts written for it do so. */
	if (whole.len > 2 && fg_option_find(p->groups, whole, 0, &field))
		return parse_name(p, argument, 1, error);
	for (const char *at = argument + 1; *at && status == FG_OK; at++) {
		const fg_option *option = fg_option_find(p->groups, whole, *at, &field);

		if (!option)
			return refuse_unknown(p, argument, at + 1, whole, error);
		if (option->value)
			return apply(p, option, field, at[1] ? at + 1 : NULL, error);
		status = apply(p, option, field, NULL, error);
	}
	return status;
}

/* Without a writer, prints the version. */
static fg_status answer(const fg_command *command, const option_parser *p, fg_help_writer *write,
			fg_error *error)
{
	fg_output output;
	fg_status status = fg_output_open(&output, NULL, error);

	if (status != FG_OK)
		return status;
	if (write)
		write(&output.buffer, p->tool, command, p->groups);
	else
		fg_buffer_printf(&output.buffer, "%s %s\n", p->tool, FG_VERSION);
	return fg_output_commit(&output, error);
}

fg_status fg_options_parse(const fg_command *command, int argc, char **argv, fg_console *console,
			   fg_arguments *arguments, fg_error *error)
{
	common_options common = {0};
	option_parser p = {.tool = console->tool, .next = argv + (argc > 0)};
	bool options_ended = false;
	fg_status status = FG_OK;
	size_t count = 0;

	for (; command->groups[count].options && count + 2 < FG_COUNT_OF(p.groups); count++)
		p.groups[count] = command->groups[count];
	p.groups[count] = (fg_option_group){"General", common_table, &common};

	*arguments = (fg_arguments){.operands = p.next};
	while (*p.next && status == FG_OK) {
		char *argument = *p.next++;

		if (options_ended || !is_option(argument)) {
			arguments->operands[arguments->operand_count++] = argument;
			options_ended |= command->stop_at_operand;
		} else if (strcmp(argument, "--") == 0) {
			options_ended = true;
		} else {
			if (arguments->operand_count == 1 && !arguments->flag_after_first_operand)
				arguments->flag_after_first_operand = argument;
			status = argument[1] == '-' ? parse_name(&p, argument, 2, error)
						    : parse_letters(&p, argument, error);
		}
	}
	arguments->operands[arguments->operand_count] = NULL;
	arguments->output = common.output;
	console->quiet = common.quiet;

	fg_help_writer *write = common.help ? fg_help_write : common.generate;

	arguments->answered = status == FG_OK && (write || common.version);
	return arguments->answered ? answer(command, &p, write, error) : status;
}
