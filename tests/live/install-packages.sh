#!/usr/bin/env bash
# Installs the system packages that the named parts need, where they are missing.
set -euo pipefail

missing=()
bare=() # Installed without what they recommend, which is mostly more servers.
for part in "$@"; do
    case $part in
    lab)
        PATH=$PATH:/usr/sbin command -v mariadbd >/dev/null || missing+=(mariadb-server)
        [[ -x /usr/lib/rabbitmq/bin/rabbitmq-server ]] || missing+=(rabbitmq-server)
        # libvirt-python has no wheel.
        pkg-config --exists libvirt 2>/dev/null || missing+=(libvirt-dev pkg-config gcc python3-dev)
        # Nor has uWSGI.
        command -v gcc >/dev/null || missing+=(gcc python3-dev)
        command -v ceph-mon >/dev/null || bare+=(ceph-mon)
        command -v ceph-mgr >/dev/null || bare+=(ceph-mgr)
        command -v ceph-osd >/dev/null || bare+=(ceph-osd)
        command -v rbd >/dev/null || bare+=(ceph-common python3-rados python3-rbd)
        command -v ovn-northd >/dev/null || bare+=(ovn-central)
        command -v ovn-controller >/dev/null || bare+=(ovn-host openvswitch-switch)
        # Not libvirt-daemon-system: the lab's hosts have their own settings and users.
        PATH=$PATH:/usr/sbin command -v libvirtd >/dev/null ||
            bare+=(libvirt-daemon libvirt-daemon-driver-qemu)
        command -v virsh >/dev/null || bare+=(libvirt-clients)
        command -v qemu-system-x86_64 >/dev/null || bare+=(qemu-system-x86)
        command -v qemu-img >/dev/null || bare+=(qemu-utils)
        command -v nbdfuse >/dev/null || bare+=(libnbd-bin)
        compgen -G '/usr/lib*/*/qemu/block-rbd.so' >/dev/null || bare+=(qemu-block-extra)
        command -v javac >/dev/null || missing+=(default-jdk-headless)
        command -v mvn >/dev/null || missing+=(maven)
        PATH=$PATH:/usr/sbin command -v krb5kdc >/dev/null || missing+=(krb5-kdc)
        command -v kinit >/dev/null || missing+=(krb5-user)
        PATH=$PATH:/usr/sbin command -v kadmin.local >/dev/null || missing+=(krb5-admin-server)
        # Nor has gssapi a wheel.
        command -v krb5-config >/dev/null || missing+=(libkrb5-dev gcc python3-dev)
        PATH=$PATH:/usr/sbin command -v ip >/dev/null || missing+=(iproute2)
        PATH=$PATH:/usr/sbin command -v nft >/dev/null || missing+=(nftables)
        command -v traceroute >/dev/null || missing+=(traceroute)
        command -v tracepath >/dev/null || missing+=(iputils-tracepath)
        command -v mtr >/dev/null || missing+=(mtr-tiny)
        ;;
    browser)
        command -v chromium chromium-browser google-chrome >/dev/null || missing+=(chromium)
        ;;
    checkers)
        command -v promtool >/dev/null || bare+=(prometheus)
        command -v prometheus-node-exporter >/dev/null || bare+=(prometheus-node-exporter)
        command -v systemd-analyze >/dev/null || bare+=(systemd)
        ;;
    *)
        echo "usage: $0 [lab] [browser] [checkers]" >&2
        exit 2
        ;;
    esac
done
((${#missing[@]} + ${#bare[@]})) || exit 0

if ! command -v apt-get >/dev/null; then
    echo "Install these with your package manager, then try again: ${missing[*]} ${bare[*]}" >&2
    exit 1
fi
as_root=()
((EUID == 0)) || as_root=(sudo)

# Debian starts a server as it installs it, RabbitMQ on every interface. The lab runs its own.
policy=/usr/sbin/policy-rc.d
if [[ ! -e $policy ]]; then
    trap '"${as_root[@]}" rm -f $policy' EXIT
    printf '#!/bin/sh\nexit 101\n' | "${as_root[@]}" install -m 755 /dev/stdin $policy
fi
"${as_root[@]}" apt-get update -q
apt_install=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qy)
"${apt_install[@]}" "${missing[@]}"
"${apt_install[@]}" --no-install-recommends "${bare[@]}"
if [[ -d /run/systemd/system ]]; then
    for package in "${missing[@]}" "${bare[@]}"; do
        case $package in
        mariadb-server) "${as_root[@]}" systemctl disable mariadb ;;
        rabbitmq-server) "${as_root[@]}" systemctl disable rabbitmq-server ;;
        ceph-mon | ceph-mgr | ceph-osd) "${as_root[@]}" systemctl disable "$package.target" ;;
        krb5-kdc | krb5-admin-server | prometheus* | ovn-central | ovn-host | openvswitch-switch)
            "${as_root[@]}" systemctl disable "$package"
            ;;
        esac
    done
fi
