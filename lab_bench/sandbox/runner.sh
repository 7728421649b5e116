# Runs one command, and reports on its own output when the command starts and how it ends.
#
# Arguments: MARK, TOKEN, WORDS, INPUT_BYTES, MOST_PROCESSES. Standard input holds WORDS words, each ended
# by NUL (the folder, the command and its arguments, then TOKEN), and after them the command's input.

# Linux ignores the limit on file locks, but children inherit it, even daemons with a new session and an
# empty environment. The keeper finds a command's processes by this mark.
ulimit -x "$1" 2>/dev/null

# Nothing is printed before this read: the SDK can lose output that arrives with the response's headers.
mapfile -d '' -t -n "$3" _words
[[ ${_words[$3 - 1]} == "$2" ]] || exit 1

for _file in /sys/fs/cgroup/{,pids/}pids.current; do
    [[ -r $_file ]] && read -r _count <"$_file" && ((_count > $5)) && exit 1
done

# Death by a signal is to mean that the command killed this shell, never that our reader left.
trap : PIPE
exec 3>&2 2>/dev/null
(
    # When memory runs out, the kernel is to pick the command and spare the container.
    echo 1000 >/proc/self/oom_score_adj
    # The connection stays open, so the end of the input is made here.
    if (($4)); then exec < <(command -p head -c "$4" 3>&-); else exec </dev/null; fi
    exec 2>&3 3>&-
    printf '\036%s\036000' "$2"
    cd -- "${_words[0]}" && exec -- "${_words[@]:1:${#_words[@]}-2}"
)
_status=$?
printf '\036%s\036%03d' "$2" "$_status"
printf '\036%s\036%03d' "$2" "$_status" >&3
exit 0
