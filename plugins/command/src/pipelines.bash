# Ends the script once a command in one of its pipelines has failed, unless by SIGPIPE.
#
# `pipefail` would not do. It changes which way `&&` and `if` go after `| head`, reports only one
# status of a pipeline, and only for the script's last line.

bulk_check() {
    local status
    for status; do
        ((status == 0 || status == 141)) && continue
        # The status of a subshell may go unseen.
        ((BASH_SUBSHELL == 0)) || kill -s USR1 $$
        exit "$status"
    done
}

# The script itself may test the last command of a pipeline, as in `if a | grep -q b`.
bulk_check_all_but_last() {
    bulk_check "${@:1:$#-1}"
    if [[ $BASH_SUBSHELL != "${bulk_subshell-}" ]]; then
        bulk_subshell=$BASH_SUBSHELL
        trap 'bulk_check_all_but_last "${PIPESTATUS[@]}"' EXIT
    fi
}

bulk_check_untested() {
    (($# == 1)) || bulk_check "$@"
}

set -o errtrace -o functrace
trap 'bulk_check_untested "${PIPESTATUS[@]}"' ERR
trap 'bulk_check_all_but_last "${PIPESTATUS[@]}"' DEBUG RETURN
