# For `-T sandbox=docker`, Inspect's own provider. The limits are those of lab-docker.
services:
  default:
    # lab-bench puts the image's full name here, after building or pulling it.
    image: lab-bench-sandbox
    x-local: true
    pull_policy: never
    # As the first process, and ignoring signals, this survives an agent that kills all it can.
    entrypoint: [/bin/bash, -c, "trap '' {1..16} {18..31}; while :; do sleep 3600; done"]
    healthcheck:
      disable: true
    stop_signal: SIGKILL
    user: "1000:1000"
    working_dir: /home/user
    environment:
      HOME: /home/user
    network_mode: none
    cap_drop: [ALL]
    security_opt: [no-new-privileges]
    mem_limit: 4294967296
    memswap_limit: 4294967296
    cpu_period: 100000
    cpu_quota: 200000
    pids_limit: 512
    ulimits:
      fsize: 2147483648
      core: 0
