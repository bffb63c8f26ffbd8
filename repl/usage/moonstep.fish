function __moonstep_answer
    set -l line (commandline --current-process --cut-at-cursor | string collect)
    command moonstep completions --line "$line" 2>/dev/null
end

complete --command moonstep --no-files --arguments '(__moonstep_answer)[2..]'
complete --command moonstep --force-files --condition 'not contains words (__moonstep_answer)'
