# Reading our SVG in tests. Everything goes through libxml2, so it must be well-formed.
CASES=$ROOT/tests/cases
export CASES

# xpath FILE EXPRESSION, in which svg:NAME stands for an element.
xpath() {
	xmllint --huge --xpath "$(sed -E 's/svg:([a-zA-Z]+)/*[local-name()="\1"]/g' <<<"$2")" "$1"
}

# texts FILE EXPRESSION: the text of each element, a line each.
texts() {
	xpath "$1" "$2/text()" | sed 's/&lt;/</g; s/&gt;/>/g; s/&amp;/\&/g'
}

tooltips() {
	texts "$1" '//svg:title'
}

labels() {
	texts "$1" '//svg:title/..//svg:text'
}

captions() {
	texts "$1" '//svg:text[@class]'
}

# box FILE NAME ATTRIBUTE: of the first frame with that name.
box() {
	xpath "$1" "string(//svg:title[starts-with(., '$2 (')]/../svg:rect/@$3)"
}

# draw STACKS [OPTION...]: folded lines, with | between them, to out.svg.
draw() {
	tr '|' '\n' <<<"$1" | fg-render "${@:2}" >out.svg
	xmllint --huge --noout out.svg
}

# holds ARITHMETIC
holds() {
	awk "BEGIN { exit !($1) }" || {
		echo "does not hold: $1" >&2
		return 1
	}
}

# leans red|blue COLOUR
leans() {
	local red=$((16#${2:1:2})) blue=$((16#${2:5:2}))
	if [[ $1 == red ]]; then holds "$red > $blue + 20"; else holds "$blue > $red + 20"; fi
}

png_size() {
	od -An -j16 -N8 -tu1 "$1" | awk '{ print $3 * 256 + $4, $7 * 256 + $8 }'
}
