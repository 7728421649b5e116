# A container's first process. It lives until its standard input closes, which happens however the
# evaluation ends. It uses only builtins, so it can still act when no new process can be started.
#
# A request is "NUMBER ping", "NUMBER all" or "NUMBER MARK". The reply is "NUMBER PROCESSES_KILLED".

# Every signal but SIGCHLD (17), on which bash reaps orphans.
trap '' {1..16} {18..31} 2>/dev/null

while read -r number target; do
    killed=0
    if [[ $target == all ]]; then
        kill -KILL -1
    elif [[ $target != ping ]]; then
        # Hold everything still, so that nothing can fork behind the search.
        kill -STOP -1
        marked="file locks +[0-9]+ +$target "
        for process in /proc/[0-9]*; do
            limits=
            read -r -N 4096 limits <"$process/limits"
            [[ $limits =~ $marked ]] && kill -KILL "${process#/proc/}" && ((++killed))
        done
        kill -CONT -1
    fi 2>/dev/null
    echo "$number $killed"
done
