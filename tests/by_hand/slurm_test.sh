#!/usr/bin/env bash
# Starts a Slurm of its own on this machine's loopback, as root, and checks that
# examples/slurm-build gives the bytes of a local build.
set -euo pipefail
trap 'echo "failed on line $LINENO" >&2' ERR
cd "$(dirname "$0")/../.."
root=$PWD
scripts/apt-install slurmctld slurmd slurm-client munge >&2
work=$(mktemp -d)
chmod 755 "$work"
trap 'kill $(jobs -p) 2>/dev/null; wait; rm -rf "$work"' EXIT
cd "$work"
PATH=$root/build:$PATH

mkdir state spool
export SLURM_CONF=$work/slurm.conf
cat >slurm.conf <<END
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmctldPort=16817
SlurmdPort=16818
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/linuxproc
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
NodeName=$(hostname -s) NodeAddr=127.0.0.1 CPUs=$(nproc)
PartitionName=all Nodes=ALL Default=YES State=UP
END
mungekey --create --keyfile munge.key
munged --foreground --key-file "$work/munge.key" --socket "$work/munge.socket" \
  --pid-file "$work/munge.pid" --seed-file "$work/munge.seed" 2>munged.log &
for _ in {1..50}; do [[ -S munge.socket ]] || sleep 0.1; done
slurmctld -D >slurmctld.log 2>&1 &
slurmd -D >slurmd.log 2>&1 &

cp "$root"/bench/training/* .
cat >"my shaders.yaml" <<END
version: 1
flags: [--target-env=vulkan1.2]
shaders:
  - source: resolve_history.comp
    axes: {LIBRARY_VERSION: [1, 2, 3], FOR_VULKAN: [~, 1]}
  - source: varied.frag
    axes: {RED: [0.1, 0.2, 0.3, 0.4, 0.5], GREEN: [0.0, 0.5, 1.0]}
  - source: lit_surface.hlsl
END
printf '#version 450\nout vec4 c;\nvoid main() { c = vec4(RED, GREEN, 0, 1); }\n' >varied.frag
shale build "my shaders.yaml" -o local --cache local-cache --reflect >/dev/null
timeout 300 "$root/examples/slurm-build" 4 "my shaders.yaml" -o cluster --cache cluster-cache --reflect ||
  { tail ./*.log ./*.out >&2 && false; }
diff -r local cluster
echo "$(ls slurm-*.out | wc -l) Slurm jobs gave the $(ls local | wc -l) files of a local build"
