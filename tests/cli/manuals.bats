#!/usr/bin/env bats
# Man pages and completions, held against --help by the programs that read them.
load helpers

TOOLS=(fg-record fg-collapse fg-render fg-diff)

# The flags that start lines of standard input, at an indent of at most 7.
flags_listed() {
	sed -nE 's/^ {1,7}(-[a-zA-Z],? |-[a-zA-Z]$|--[a-z])/\1/p' |
		grep -oE '^(-[a-zA-Z](, | |$))?(--[a-z0-9-]+)?' | tr -s ', ' '\n' | sort
}

help_flags() {
	"$1" --help | flags_listed
}

# Each of these prints the sorted completions of the line's last word.
bash_offers() {
	"${1%% *}" --generate bash >completion
	# shellcheck disable=SC2016
	bash -c '. ./completion
		read -ra COMP_WORDS <<<"${1//=/ = }"
		[[ $1 == *" " ]] && COMP_WORDS+=("")
		COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
		"_${COMP_WORDS[0]}"
		printf "%s\n" "${COMPREPLY[@]}"' - "$1" | sort
}

fish_offers() {
	"${1%% *}" --generate fish >completion
	HOME=$PWD fish --no-config -c "source completion; complete -C '$1'" | cut -f1 | sort
}

# zsh completes only in its line editor, so this types into one and logs what is offered.
zsh_offers() {
	"${1%% *}" --generate zsh >"_${1%% *}"
	: >offered
	rm -f finished
	cat >.zshrc <<-'EOF'
		fpath=($PWD $fpath)
		autoload -U compinit && compinit -u -D
		compadd() {
			local -a hits
			if [[ ${@[1,(i)(-|--)]} != *-(O|A|D)\ * ]]; then
				builtin compadd -O hits "$@"
				print -rl -- $hits >>offered
			fi
			builtin compadd "$@"
		}
		finish() { : >finished }
		comppostfuncs=(finish)
		PS1='ready> '
	EOF
	# shellcheck disable=SC2016
	ZDOTDIR=$PWD timeout 60 zsh -fc 'zmodload zsh/zpty; zpty shell zsh -di
		zpty -r shell seen "*ready> *"; zpty -wn shell "$1"$'"'\t'"'
		until [[ -e finished ]]; do sleep 0.02; done; zpty -d shell' - "$1"
	grep . offered | sort -u
}

check_completions() {
	local offers=$1_offers tool
	for tool in "${TOOLS[@]}"; do
		contains "$(help_flags "$tool")" --output
		equal "$($offers "$tool -")" "$(help_flags "$tool")"
	done
	equal "$($offers 'fg-collapse --format ' | xargs)" 'folded pprof speedscope'
	equal "$($offers 'fg-diff a --format j' | xargs)" 'json junit'
	contains "$($offers 'fg-render --from=ppr')" pprof-raw
	equal "$($offers 'fg-record -e cache-' | xargs)" 'cache-misses cache-references'
	equal "$($offers 'fg-render -c he')" ''
	equal "$($offers 'fg-render -c ho')" hot
}

@test "bash completes every flag, and choices" {
	check_completions bash
	contains "$(bash_offers 'fg-record -F 99 ech')" echo
	equal "$(bash_offers 'fg-record -F 99 ./app --wa')" ''
}

@test "fish completes every flag, and choices" {
	need fish
	check_completions fish
}

# bats test_tags=slow
@test "zsh completes every flag, and choices" {
	need zsh
	check_completions zsh
}

@test "each man page is clean, and lists every flag" {
	need mandoc
	for tool in "${TOOLS[@]}"; do
		"$tool" --generate man >page
		mandoc -Tlint -Wwarning page
		equal "$(mandoc -Tascii page | sed 's/.\x08//g' | sed -n '/^OPTIONS/,/^EXIT/p' |
			flags_listed)" "$(help_flags "$tool")"
	done
}

@test "a man page takes its date from SOURCE_DATE_EPOCH" {
	contains "$(SOURCE_DATE_EPOCH=86400 fg-diff --generate man)" '.TH FG-DIFF 1 1970-01-02 '
}
