_moonstep() {
  local kind word
  COMPREPLY=()
  {
    read -r kind
    while read -r word _; do
      # Bash takes what follows `=` for a word of its own.
      [[ $COMP_WORDBREAKS == *=* ]] && word=${word#*=}
      COMPREPLY+=("$word")
    done
  } <<<"$(command moonstep completions --line "${COMP_LINE:0:COMP_POINT}" 2>/dev/null)"
  if [[ $kind == words ]]; then
    compopt +o default 2>/dev/null
  elif ((${#COMPREPLY[@]})); then
    # Bash offers files by itself only when there is nothing else.
    compopt -o filenames 2>/dev/null
    while IFS= read -r word; do
      COMPREPLY+=("$word")
    done < <(compgen -f -- "$2")
  fi
}
complete -o default -F _moonstep moonstep
