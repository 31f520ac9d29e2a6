#!/usr/bin/env bats
# make install, uninstall, dist, deb and static, from the objects that are already built.
# bats file_tags=slow
load helpers

BUILD=$(realpath -m --relative-base="$ROOT" "${FG_BUILD:-$ROOT/build}")

# -o FORCE takes the record of the flags as it is, so that nothing is compiled again.
run_make() {
	env -u MAKEFLAGS -u DESTDIR -u PREFIX -u LIBDIR make -s -C "$ROOT" -o FORCE \
		BUILD="$BUILD" BIN="$FG_BIN" CC="${FG_CC:-cc}" CFLAGS="${FG_CFLAGS:--O2 -g}" "$@"
}

built() {
	(cd "$ROOT" && realpath "$BUILD/$1")
}

need_plain_build() {
	[[ ${FG_CFLAGS:-} != *-fsanitize* ]] || skip 'a build with sanitizers is not packaged'
}

need_static_tools() {
	local library
	need_plain_build
	for library in c dw elf xml2 lzma bz2 zstd deflate pcre2-8; do
		[[ -e $(cc -print-file-name="lib$library.a") ]] || skip "lib$library.a is not installed"
	done
	run_make static
	STATIC=$(built static)
}

# A repository of one commit that holds what `make dist` needs.
small_checkout() {
	need git
	mkdir "$1"
	cp -R "$ROOT"/{Makefile,make,scripts,include,.gitignore} "$1"
	git init -q "$1"
	git -C "$1" add .
	git -C "$1" -c user.name=test -c user.email=test@example.com commit -qm Source
}

dist_in() {
	env -u MAKEFLAGS make -s -C "$1" dist BUILD=build
}

@test "install puts every part under DESTDIR, readable by all, and none names DESTDIR" {
	umask 077
	run_make install DESTDIR="$PWD/a stage" PREFIX=/opt/fg LIBDIR=/opt/fg/lib64
	cd 'a stage/opt/fg'
	for tool in fg-record fg-collapse fg-render fg-diff; do
		equal "$("bin/$tool" --version)" "$("$tool" --version)"
		ls "share/man/man1/$tool.1" "share/bash-completion/completions/$tool" \
			"share/zsh/site-functions/_$tool" "share/fish/vendor_completions.d/$tool.fish"
	done
	diff -r "$ROOT/include/fg" include/fg
	ls -L lib64/{libfg.so,libfg.a,pkgconfig/fg.pc}
	equal "$(echo *)" 'bin include lib64 share'
	equal "$(find . ! -type l ! -perm -o=r)" ''
	run -1 grep -rl 'a stage' .
	equal "$(find . -type l -lname '/*')" ''
}

@test "uninstall removes all that install made and nothing else, and can be repeated" {
	mkdir -p prefix/share/man/man1
	touch prefix/share/man/man1/other.1
	run_make install PREFIX="$PWD/prefix"
	run_make uninstall PREFIX="$PWD/prefix"
	run_make uninstall PREFIX="$PWD/prefix"
	cd prefix
	equal "$(find ./* | LC_ALL=C sort | xargs)" \
		'./bin ./include ./lib ./share ./share/man ./share/man/man1 ./share/man/man1/other.1'
}

@test "dist gives the same bytes from any clone of a commit, and only what is committed" {
	small_checkout one
	(umask 077 && git clone -q one two)
	git -C two config tar.umask 0
	touch -d 2001-01-01 two/Makefile
	echo private >two/notes.txt
	first=$(dist_in one)
	equal "$first" "build/fg-$(fg-diff --version | cut -d ' ' -f 2).tar.gz"
	run -0 dist_in two
	contains "$output" 'not committed are left out'
	cmp "one/$first" "two/$first"
	mkdir unpacked
	tar -xzf "one/$first" -C unpacked --strip-components=1
	diff -r -x .git -x build one unpacked
	[[ -x unpacked/scripts/deps ]]
}

@test "dist does not pack the repository around an unpacked tarball" {
	small_checkout outer
	tar -xzf "outer/$(dist_in outer)" -C outer/build
	run -2 dist_in outer/build/fg-*/
	contains "$output" 'not a git checkout'
}

@test "the Debian package names its libraries, and its tools run" {
	need dpkg-deb dpkg-shlibdeps
	need_plain_build
	package=$(built "$(basename "$(run_make deb | tail -n 1)")")
	run -0 dpkg-deb --field "$package" Depends
	contains "$output" 'libc6 (>= '
	contains "$output" libpangocairo
	equal "$(dpkg-deb --contents "$package" | grep -v ' root/root ')" ''
	dpkg-deb --raw-extract "$package" root
	cd root
	md5sum --quiet -c DEBIAN/md5sums
	contains "$(cat DEBIAN/triggers)" ldconfig
	contains "$(cat usr/share/doc/fg/copyright)" 'MIT License'
	equal "$(echo 'a;b 2' | usr/bin/fg-collapse)" 'a;b 2'
}

@test "the static tools need no loader, and give the same bytes as the ordinary ones" {
	need_static_tools
	for tool in "$STATIC"/fg-*; do
		lacks "$(readelf -lW "$tool")" INTERP
	done
	for format in svg html json; do
		fg-render --format "$format" "$ROOT/samples/profiles/demo.txt.gz" >"ordinary.$format"
		"$STATIC/fg-render" --format "$format" "$ROOT/samples/profiles/demo.txt.gz" |
			cmp - "ordinary.$format"
	done
	for sample in "$ROOT"/samples/formats/*/*.{xml,svg}; do
		"$STATIC/fg-collapse" "$sample" | cmp - "$sample.folded"
	done
}

@test "the static tools read UTF-16 of either order" {
	need_static_tools
	seq -f 'main;é😀%.0f 1' 30000 | sort >plain
	for order in LE BE; do
		{ printf '\xef\xbb\xbf' && cat plain; } | iconv -f UTF-8 -t "UTF-16$order" |
			"$STATIC/fg-collapse" | sort | cmp - plain
	done
}

@test "the static tools say that they leave out PNG, and write no file" {
	need_static_tools
	echo 'a;b 2' >in.folded
	run -2 "$STATIC/fg-render" in.folded -o out.png
	contains "$output" 'this static build leaves out PNG'
	run -2 "$STATIC/fg-diff" in.folded in.folded -o out.png
	contains "$output" 'this static build leaves out PNG'
	[[ ! -e out.png ]]
}

@test "nothing is taken from libiberty but the files that the notice names" {
	need_static_tools
	taken=$(cat "$(built .)"/{record,collapse,render,diff}/static.map |
		sed -n 's/.*libiberty\.a(\([^)]*\)\.o).*/\1.c/p' | sort -u)
	contains "$taken" cp-demangle.c
	for file in $taken; do
		contains "$(cat "$STATIC/NOTICE")" " $file "
	done
}
