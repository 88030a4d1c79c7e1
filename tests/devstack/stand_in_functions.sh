#!/bin/bash
# The few devstack functions that the plugin calls, for machines without a devstack checkout.
# With DEVSTACK_DIR set, the same tests also run against the real ones.

declare -A GITDIR

function define_plugin { :; }
function enable_plugin { GITDIR[$1]=$DEST/$1; }
function enable_service { ENABLED_SERVICES+=,$1; }
function is_service_enabled { [[ ,$ENABLED_SERVICES, == *,$1,* ]]; }
# shellcheck disable=SC1091
function load_plugin_settings { source "${GITDIR[fairhop]}/devstack/settings"; }
# shellcheck disable=SC1091
function run_plugins { source "${GITDIR[fairhop]}/devstack/plugin.sh" "$@"; }
function setup_develop { "$PIP_VIRTUAL_ENV/bin/pip" install -e "$1${2:+[$2]}"; }
function pip_uninstall { "$PIP_VIRTUAL_ENV/bin/pip" uninstall -y "$1"; }

function iniget {
    awk -F ' *= *' -v section="[$2]" -v key="$3" \
        '/^\[/ { inside = $0 == section } inside && $1 == key { print $2 }' "$1"
}
function ini_has_option { [[ -n $(iniget "$@") ]]; }
function inidelete { sed -i "/^$3 *=/d" "$1"; }
function iniset {
    inidelete "$@"
    grep -qxF "[$2]" "$1" || echo "[$2]" >>"$1"
    sed -i "/^\[$2\]/a $3 = $4" "$1"
}
