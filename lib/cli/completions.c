#include "lib/cli/help.h"

#include "lib/cli/values.h"

typedef enum value_kind {
	NO_VALUE,
	ANY_TEXT,
	A_FILE,
	A_FOLDER,
	A_CHOICE,
} value_kind;

typedef struct flag {
	const fg_option *option;
	value_kind kind;
	fg_choices choices;
} flag;

typedef void flag_writer(fg_buffer *out, const char *tool, const flag *f);

static value_kind kind_of(const fg_option *option, void *target, fg_choices *choices)
{
	if (!option->value)
		return NO_VALUE;
	if (fg_str_starts_with(fg_str_of(option->value), FG_STR("FILE")))
		return A_FILE;
	if (strcmp(option->value, "DIR") == 0)
		return A_FOLDER;
	return fg_value_list_choices(option, target, choices) ? A_CHOICE : ANY_TEXT;
}

static void write_flags(fg_buffer *out, const char *tool, const fg_option_group *groups,
			flag_writer *write)
{
	for (const fg_option_group *group = groups; group->options; group++) {
		for (const fg_option *option = group->options; option->set; option++) {
			flag f = {.option = option};

			if (!fg_option_is_offered(groups, option))
				continue;
			f.kind = kind_of(option, group->target, &f.choices);
			write(out, tool, &f);
		}
	}
}

/* For the inside of single quotes. Each character of `special` gets a backslash. */
static void write_quoted(fg_buffer *out, const char *text, const char *special)
{
	for (const char *c = text; *c; c++) {
		if (strchr(special, *c))
			fg_buffer_add_char(out, '\\');
		if (*c == '\'')
			fg_buffer_add_text(out, "'\\''");
		else
			fg_buffer_add_char(out, *c);
	}
}

static void write_spellings(fg_buffer *out, const fg_option *option, const char *between)
{
	if (option->letter)
		fg_buffer_printf(out, "-%c%s", option->letter, option->name ? between : "");
	if (option->name)
		fg_buffer_printf(out, "--%s", option->name);
}

static void write_bash_word(fg_buffer *out, const char *tool, const flag *f)
{
	(void)tool;
	fg_buffer_add_text(out, "\t\t");
	write_spellings(out, f->option, " ");
	fg_buffer_add_char(out, '\n');
}

static void write_bash_case(fg_buffer *out, const char *tool, const flag *f)
{
	(void)tool;
	if (f->kind == NO_VALUE)
		return;
	fg_buffer_add_text(out, "\t\t");
	write_spellings(out, f->option, " | ");
	if (f->kind == A_CHOICE)
		fg_buffer_printf(out, ") wanted=(-W '%s') ;;\n", f->choices.words);
	else
		fg_buffer_printf(out, ") wanted=(%s) ;;\n",
				 f->kind == A_FILE     ? "-f"
				 : f->kind == A_FOLDER ? "-d"
						       : "-W ''");
}

/* It works with or without the bash-completion package. Bash splits --flag=value in three. */
void fg_completions_write_bash(fg_buffer *out, const char *tool, const fg_command *command,
			       const fg_option_group *groups)
{
	fg_buffer_printf(out, "# shellcheck shell=bash\n_%s() {\n\tlocal flags=(\n", tool);
	write_flags(out, tool, groups, write_bash_word);
	fg_buffer_add_text(out,
			   "\t)\n"
			   "\tlocal current=${COMP_WORDS[COMP_CWORD]} wanted=() ended='' word i\n"
			   "\tfor ((i = 1; i < COMP_CWORD; i++)); do\n"
			   "\t\tword=${COMP_WORDS[i]}\n"
			   "\t\t[[ $word == = ]] && continue\n"
			   "\t\tif ((${#wanted[@]})); then wanted=(); continue; fi\n"
			   "\t\tcase $word in\n");
	write_flags(out, tool, groups, write_bash_case);
	fg_buffer_add_text(out, "\t\t--) ended=$((i + 1)); break ;;\n");
	if (command->stop_at_operand)
		fg_buffer_add_text(out, "\t\t-* | ,* | :*) ;;\n\t\t*) ended=$i; break ;;\n");
	fg_buffer_add_text(out, "\t\tesac\n"
				"\tdone\n"
				"\t[[ $current == = ]] && current=''\n"
				"\tif ((${#wanted[@]})); then\n"
				"\t\t:\n"
				"\telif [[ ! $ended && $current == -* ]]; then\n"
				"\t\twanted=(-W \"${flags[*]}\")\n");
	if (command->stop_at_operand)
		fg_buffer_add_text(
			out, "\telif [[ $ended ]] && declare -F _command_offset >/dev/null; then\n"
			     "\t\t_command_offset \"$ended\"\n"
			     "\t\treturn\n"
			     "\telif [[ ${ended:-$COMP_CWORD} == \"$COMP_CWORD\" ]]; then\n"
			     "\t\twanted=(-c)\n");
	fg_buffer_printf(out,
			 "\telse\n"
			 "\t\twanted=(-f)\n"
			 "\tfi\n"
			 "\tCOMPREPLY=()\n"
			 "\tcase ${wanted[0]} in\n"
			 "\t-f) compopt -o default 2>/dev/null ;;\n"
			 "\t-d) compopt -o dirnames 2>/dev/null ;;\n"
			 "\t*)\n"
			 "\t\t[[ ${wanted[0]} == -c ]] && compopt -o filenames 2>/dev/null\n"
			 "\t\tmapfile -t COMPREPLY < <(compgen \"${wanted[@]}\" -- \"$current\")\n"
			 "\t\t;;\n"
			 "\tesac\n"
			 "}\n"
			 "complete -F _%s %s\n",
			 tool, tool);
}

/* The star lets a flag be offered again, as any may be repeated. */
static void write_zsh_flag(fg_buffer *out, const char *tool, const flag *f)
{
	const fg_option *option = f->option;
	const bool both = option->letter && option->name;

	(void)tool;
	fg_buffer_printf(out, "\t'*'%s", both ? "{" : "");
	if (option->letter)
		fg_buffer_printf(out, "-%c%s%s", option->letter, option->value ? "+" : "",
				 both ? "," : "");
	if (option->name)
		fg_buffer_printf(out, "--%s%s", option->name, option->value ? "=" : "");
	fg_buffer_printf(out, "%s'[", both ? "}" : "");
	write_quoted(out, option->help, "\\[]:");
	fg_buffer_add_char(out, ']');
	if (option->value) {
		fg_buffer_add_char(out, ':');
		write_quoted(out, option->value, "\\:");
		if (f->kind == A_CHOICE)
			fg_buffer_printf(out, ":(%s)", f->choices.words);
		else
			fg_buffer_add_text(out, f->kind == A_FILE     ? ":_files"
						: f->kind == A_FOLDER ? ":_files -/"
								      : ": ");
	}
	fg_buffer_add_text(out, "' \\\n");
}

void fg_completions_write_zsh(fg_buffer *out, const char *tool, const fg_command *command,
			      const fg_option_group *groups)
{
	fg_buffer_printf(out, "#compdef %s\n\n_arguments -s -S \\\n", tool);
	write_flags(out, tool, groups, write_zsh_flag);
	fg_buffer_add_text(out,
			   command->stop_at_operand
				   ? "\t'(-):command: _command_names -e' '*::argument:_normal'\n"
				   : "\t'*:file:_files'\n");
}

static void write_fish_flag(fg_buffer *out, const char *tool, const flag *f)
{
	fg_buffer_printf(out, "complete -c %s", tool);
	if (f->option->letter)
		fg_buffer_printf(out, " -s %c", f->option->letter);
	if (f->option->name)
		fg_buffer_printf(out, " -l %s", f->option->name);
	if (f->kind != NO_VALUE)
		fg_buffer_add_text(out, f->kind == A_FILE ? " -r -F" : " -x");
	if (f->kind == A_CHOICE || f->kind == A_FOLDER)
		fg_buffer_printf(out, " -a '%s'",
				 f->kind == A_CHOICE ? f->choices.words
						     : "(__fish_complete_directories)");
	fg_buffer_add_text(out, " -d '");
	write_quoted(out, f->option->help, "\\");
	fg_buffer_add_text(out, "'\n");
}

void fg_completions_write_fish(fg_buffer *out, const char *tool, const fg_command *command,
			       const fg_option_group *groups)
{
	write_flags(out, tool, groups, write_fish_flag);
	if (command->stop_at_operand)
		fg_buffer_printf(out, "complete -c %s -a '(__fish_complete_command)'\n", tool);
}
