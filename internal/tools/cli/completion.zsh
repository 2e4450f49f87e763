# Completion of mcarun and mcainfo for zsh. Load it after compinit with: source <(mcainfo --completion zsh)
_gomca_complete() {
	local -a offers
	offers=(${(f)"$(${~words[1]} --complete "${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
	if (( $#offers )); then
		compadd -- $offers
	else
		_files
	fi
}
compdef _gomca_complete mcarun mcainfo
