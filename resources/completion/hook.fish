
function __fish_whyconf_look_up
    set -l line (commandline --current-process --cut-at-cursor | string collect)
    set -g __fish_whyconf_found (command whyconf __complete fish "$line" 2>/dev/null)
    set -q __fish_whyconf_found[1]
end
complete -c whyconf -n __fish_whyconf_look_up -f -a '$__fish_whyconf_found'
for option in layer from to without
    complete -c whyconf -n __fish_whyconf_look_up -l $option -x -a '(string replace -r -- "^--\w+=" "" $__fish_whyconf_found)'
end
