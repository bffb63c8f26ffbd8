#compdef moonstep

_moonstep() {
  local line="${words[1,CURRENT-1]} $QIPREFIX$PREFIX" failed=1
  local -a answer=("${(@f)$(command moonstep completions --line "$line" 2>/dev/null)}")
  local -a offers=("${(@)${(@)answer[2,-1]%$'\t'}/$'\t'/:}")
  _describe word offers && failed=0
  if [[ $answer[1] != words ]]; then
    compset -P 1 '--*='
    _files && failed=0
  fi
  return failed
}

# From a file in `fpath`, this script is itself the function's first call.
if [[ $funcstack[1] == _moonstep ]]; then
  _moonstep "$@"
else
  compdef _moonstep moonstep
fi
