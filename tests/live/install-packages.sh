#!/usr/bin/env bash
# Installs the system packages that the named parts need, where they are missing.
set -euo pipefail

missing=()
options=()
for part in "$@"; do
    case $part in
    lab)
        PATH=$PATH:/usr/sbin command -v mariadbd >/dev/null || missing+=(mariadb-server)
        [[ -x /usr/lib/rabbitmq/bin/rabbitmq-server ]] || missing+=(rabbitmq-server)
        # libvirt-python has no wheel.
        pkg-config --exists libvirt 2>/dev/null || missing+=(libvirt-dev pkg-config gcc python3-dev)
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
        command -v promtool >/dev/null || missing+=(prometheus)
        command -v systemd-analyze >/dev/null || missing+=(systemd)
        options=(--no-install-recommends) # Prometheus recommends more servers.
        ;;
    *)
        echo "usage: $0 [lab] [browser] [checkers]" >&2
        exit 2
        ;;
    esac
done
((${#missing[@]})) || exit 0

if ! command -v apt-get >/dev/null; then
    echo "Install these with your package manager, then try again: ${missing[*]}" >&2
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
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qy "${options[@]}" "${missing[@]}"
if [[ -d /run/systemd/system ]]; then
    for package in "${missing[@]}"; do
        case $package in
        mariadb-server) "${as_root[@]}" systemctl disable mariadb ;;
        rabbitmq-server) "${as_root[@]}" systemctl disable rabbitmq-server ;;
        krb5-kdc | krb5-admin-server | prometheus) "${as_root[@]}" systemctl disable "$package" ;;
        esac
    done
fi
