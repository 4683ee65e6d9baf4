# Prints a kustomization with `tag` as the newTag of the entry of `images:` named
# `image`, or else a complaint. Unlike `kustomize edit`, it keeps the layout and
# comments of the file.

# scalar finds the value on a "key: value" line. It leaves its place, quotes
# included, in `from` and `to`.
function scalar(line,    value) {
	match(line, /:[ \t]*/)
	from = RSTART + RLENGTH
	value = substr(line, from)
	sub(/[ \t\r].*/, "", value)
	to = from + length(value)
	gsub(/["']/, "", value)
	return value
}

function refuse(complaint) {
	print complaint
	exit 1
}

{ lines[NR] = $0 }
/^[^-# \t\r]/ { inImages = /^images:/ }
!inImages { next }
/^ *-[ \r]/ || /^ *-$/ { entry++ }
/^[ -]*name:/ && scalar($0) == image { ours = entry; found++ }
/^[ -]*newTag: +[^ #\r]/ { tagLine[entry] = NR }
/^[ -]*digest:/ { pinned[entry] = 1 }

END {
	if (found != 1) refuse("want one entry named " image " under images:, a key on each line; found " found + 0)
	if (ours in pinned) refuse(image " has a digest, which would override the tag: remove it")
	if (!(ours in tagLine)) refuse(image " has no newTag: add one")
	n = tagLine[ours]
	# Quoted, or YAML would read a tag such as 1234567 as a number.
	if (scalar(lines[n]) != tag "") lines[n] = substr(lines[n], 1, from - 1) "\"" tag "\"" substr(lines[n], to)
	for (n = 1; n <= NR; n++) print lines[n]
}
