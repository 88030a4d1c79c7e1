#!/usr/bin/env bash
# The first process of a libvirt host, in new namespaces: host-init.sh NAME FOLDER
# FOLDER/etc is laid over /etc. When this ends, the kernel ends all that the host ran and mounted.
set -euo pipefail
name=$1
folder=$2

hostname "$name"
ip link set lo up
mount -t tmpfs run /run
for tree in etc var; do
    mkdir -p /run/layers/$tree/{upper,work}
    mount -t overlay $tree /$tree \
        -o lowerdir=/$tree,upperdir=/run/layers/$tree/upper,workdir=/run/layers/$tree/work
done
# The host's own interfaces, and no cgroups, so that libvirt makes none on the machine.
umount --lazy /sys
mount -t sysfs sys /sys
# No /dev/kvm and no disks.
mkdir /run/dev
mount -t tmpfs dev /run/dev
cp -a /dev/{null,zero,full,random,urandom,tty,net,fd,stdin,stdout,stderr} /run/dev
mkdir /run/dev/{pts,shm}
mount -t devpts -o ptmxmode=666 pts /run/dev/pts
ln -s pts/ptmx /run/dev/ptmx
mount --rbind /run/dev /dev
# Nor any guest that the machine's own libvirt would start.
for own in /etc/libvirt /var/lib/{libvirt,nova}; do
    mount --mkdir -t tmpfs empty "$own"
done

cp -r --remove-destination "$folder/etc" /
# Debian's libvirt looks this user up even when QEMU is to run as another.
getent group libvirt-qemu >/dev/null || groupadd --system libvirt-qemu
getent passwd libvirt-qemu >/dev/null || useradd --system --gid libvirt-qemu libvirt-qemu
mkdir -p /run/{openvswitch,ovn} /var/lib/nova/instances
ovsdb-tool create /run/openvswitch/conf.db

touch "$folder/ready"
sleep infinity &
wait # Which also collects every QEMU that exits.
