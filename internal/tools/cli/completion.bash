# Completion of mcarun and mcainfo for bash. Load it with: source <(mcainfo --completion bash)
_gomca_complete() {
	# Split the line afresh: bash also cuts COMP_WORDS at each = and :
	local line=${COMP_LINE:0:COMP_POINT} words
	read -ra words <<<"$line"
	[[ $line == *[[:space:]] ]] && words+=("")
	mapfile -t COMPREPLY < <("${1/#\~/$HOME}" --complete "${words[@]:1}" 2>/dev/null)
	local current=${words[-1]}
	local kept=${current%"$2"}
	COMPREPLY=("${COMPREPLY[@]#"$kept"}")
}
complete -o bashdefault -o default -F _gomca_complete mcarun mcainfo
