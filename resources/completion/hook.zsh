_whyconf() {
    local line="${(j: :)words[1,CURRENT-1]} $QIPREFIX$PREFIX"
    local -a found
    found=(${(f)"$(command whyconf __complete zsh "$line" 2>/dev/null)"})
    compadd -a found || _whyconf_options "$@"
}
