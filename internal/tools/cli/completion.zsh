#compdef mcarun mcainfo mcaplugin mcabench mcacc
# Completion of gomca's commands for zsh. Put it on fpath as _gomca, or load it after compinit with: source <(mcainfo --completion zsh)

# A usual name, such as mpirun, may be another MPI's, which must not be asked.
_gomca_owns() {
	[[ ${1:t} == mca* || ${1:c} == */lib/gomca/bin/* ]]
}

_gomca_complete() {
	local -a offers
	if _gomca_owns ${~words[1]}; then
		offers=(${(f)"$(${~words[1]} --complete "${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
	fi
	if (( $#offers )); then
		compadd -- $offers
	else
		_files
	fi
}

compdef _gomca_complete mcarun mcainfo mcaplugin mcabench mcacc
if _gomca_owns mpirun; then
	compdef _gomca_complete ${commands[mpirun]:h}/*(:t)
fi
# From fpath, this file is the body of a function that has been called to complete a word.
if [[ $funcstack[1] == _gomca ]]; then
	_gomca_complete
fi
