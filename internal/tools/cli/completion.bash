# Completion of gomca's commands for bash. Load it with: source <(mcainfo --completion bash)

# A usual name, such as mpirun, may be another MPI's, which must not be asked.
_gomca_owns() {
	[[ ${1##*/} == mca* || $(type -P -- "$1") == */lib/gomca/bin/* ]]
}

_gomca_complete() {
	local command=${1/#\~/$HOME}
	_gomca_owns "$command" || return 0
	# Split the line afresh: bash also cuts COMP_WORDS at each = and :
	local line=${COMP_LINE:0:COMP_POINT} words
	read -ra words <<<"$line"
	[[ $line == *[[:space:]] ]] && words+=("")
	mapfile -t COMPREPLY < <("$command" --complete "${words[@]:1}" 2>/dev/null)
	local current=${words[-1]}
	local kept=${current%"$2"}
	COMPREPLY=("${COMPREPLY[@]#"$kept"}")
}

_gomca_register() {
	local names=(mcarun mcainfo mcaplugin mcabench mcacc) mpirun
	if _gomca_owns mpirun; then
		mpirun=$(type -P mpirun)
		names+=("${mpirun%/*}"/*)
	fi
	complete -o bashdefault -o default -F _gomca_complete "${names[@]##*/}"
}
_gomca_register
