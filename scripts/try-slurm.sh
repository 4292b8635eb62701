#!/usr/bin/env bash
# Runs the remote tests against a real one-node Slurm, started in a network namespace of its own.
# Needs root, a build, and Debian's slurmd, slurmctld, slurm-client, munge and iproute2. With arguments, runs those instead.
set -euo pipefail
if [[ -z ${SPILLWAY_TEST_SLURM:-} ]]; then SPILLWAY_TEST_SLURM=1 exec unshare --net "${BASH_SOURCE[0]}" "$@"; fi
cd "$(dirname "${BASH_SOURCE[0]}")/.."

ip link set lo up
ip address add 192.0.2.1/32 dev lo # Slurm resolves no name on a machine with only 127.0.0.1
work=$(mktemp -d)
chmod 755 "$work"
daemons=()
trap 'kill "${daemons[@]}"; wait; rm -rf "$work"' EXIT

export SLURM_CONF=$work/slurm.conf
node=$(hostname -s)
cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=$node(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/controller.pid
SlurmdPidFile=$work/node.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SlurmdParameters=config_overrides
MpiDefault=none
NodeName=$node NodeAddr=127.0.0.1 CPUs=4
PartitionName=all Nodes=ALL Default=YES
END
(umask 077 && head -c 128 /dev/urandom >"$work/munge.key")
munged --foreground --force --key-file="$work/munge.key" --socket="$work/munge.socket" \
    --pid-file="$work/munge.pid" --seed-file="$work/munge.seed" 2>"$work/log" &
daemons+=($!)
timeout 10 sh -c "until [ -S '$work/munge.socket' ]; do sleep 0.1; done"
for daemon in slurmctld slurmd; do
    $daemon -D >>"$work/log" 2>&1 &
    daemons+=($!)
done
if ! timeout 60 sh -c 'until sinfo -h -t idle -o %n 2>/dev/null | grep -q .; do sleep 0.5; done'; then
    cat "$work/log" >&2
    exit 1
fi

(($#)) || set -- build/bin/spillway-engine-tests --gtest_filter='*/slurm:*Slurm*'
"$@"
