#!/usr/bin/env bash
# What the containers run. RESOURCE is cpu or disk, and $DISK is the node's own.
#   work.sh task RESOURCE UNITS FILE TIMES    does so much work, and adds its start and end to TIMES
#   work.sh hog RESOURCE PROCESSES SECONDS    works in so many processes, and ends by itself
set -euo pipefail
read_disk=(dd "if=$DISK" of=/dev/null iflag=direct bs=8k status=none)

case $1-$2 in
task-*)
    began=$EPOCHREALTIME
    if [[ $2 == cpu ]]; then
        files=()
        for ((n = 0; n < $3; n++)); do files+=("$4"); done
        md5sum "${files[@]}" >/dev/null
    else
        "${read_disk[@]}" "count=$3"
    fi
    echo "$began $EPOCHREALTIME" >>"$5"
    ;;
hog-cpu)
    # Without --foreground they would leave the container's process group, and outlive a kill.
    for ((n = 0; n < $3; n++)); do timeout --foreground "$4" md5sum /dev/zero & done
    wait
    ;;
hog-disk)
    for ((n = 0; n < $3; n++)); do while ((SECONDS < $4)); do "${read_disk[@]}"; done & done
    wait
    ;;
esac
