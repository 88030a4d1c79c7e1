#!/bin/bash
# Installs fairhop and adds its weigher to nova-scheduler. docs/install.md describes it.

FAIRHOP_WEIGHER=nova_filters.weighers.LocationWeigher
# Nova's default, which setting the option replaces.
FAIRHOP_STOCK_WEIGHERS=nova.scheduler.weights.all_weighers

# Prints nova.conf's weighers, separated by commas alone.
function fairhop_weighers {
    iniget "$NOVA_CONF" filter_scheduler weight_classes | tr -d "[:space:]\"'" | sed 's/,*$//'
}

function fairhop_weigher_is_configured {
    [[ ,$(fairhop_weighers), == *,$FAIRHOP_WEIGHER,* ]]
}

function fairhop_starter_topology {
    cat <<TOPOLOGY
# Where each compute host and storage node is. nova-scheduler rereads this when it changes.
# Boot near a place with: openstack server create --hint data_location=storage-1 ...
version: 1
regions:
  ${REGION_NAME:-RegionOne}:
    racks:
      rack-1:
        hosts: [$(hostname)]
        storage: [storage-1]
TOPOLOGY
}

function fairhop_configure {
    local weighers
    if ! fairhop_weigher_is_configured; then
        weighers=$(fairhop_weighers)
        iniset "$NOVA_CONF" filter_scheduler weight_classes \
            "${weighers:-$FAIRHOP_STOCK_WEIGHERS},$FAIRHOP_WEIGHER"
    fi
    if ! ini_has_option "$NOVA_CONF" fairhop topology_file; then
        iniset "$NOVA_CONF" fairhop topology_file "$FAIRHOP_TOPOLOGY_FILE"
    fi
    if [[ ! -e $FAIRHOP_TOPOLOGY_FILE ]]; then
        mkdir -p "$(dirname "$FAIRHOP_TOPOLOGY_FILE")"
        fairhop_starter_topology >"$FAIRHOP_TOPOLOGY_FILE"
    fi
}

function fairhop_unconfigure {
    local others
    [[ -f $NOVA_CONF ]] || return 0
    if fairhop_weigher_is_configured; then
        others=$(fairhop_weighers | tr , '\n' | sed "/^$FAIRHOP_WEIGHER\$/d" | paste -sd,)
        if [[ -z $others || $others == "$FAIRHOP_STOCK_WEIGHERS" ]]; then
            inidelete "$NOVA_CONF" filter_scheduler weight_classes
        else
            iniset "$NOVA_CONF" filter_scheduler weight_classes "$others"
        fi
    fi
    if [[ $(iniget "$NOVA_CONF" fairhop topology_file) == "$FAIRHOP_TOPOLOGY_FILE" ]]; then
        inidelete "$NOVA_CONF" fairhop topology_file
    fi
}

function fairhop_clean {
    # First, since Nova does not start while its configuration names a missing plugin.
    fairhop_unconfigure
    if fairhop_starter_topology | cmp -s - "$FAIRHOP_TOPOLOGY_FILE"; then
        rm "$FAIRHOP_TOPOLOGY_FILE"
    fi
    # pip_install knows devstack's global venv, and pip_uninstall does not.
    if [[ ${GLOBAL_VENV:-} == True ]]; then
        PIP_VIRTUAL_ENV=${PIP_VIRTUAL_ENV:-$DEVSTACK_VENV} pip_uninstall fairhop
    else
        pip_uninstall fairhop
    fi
}

if is_service_enabled fairhop; then
    case "$1 ${2:-}" in
    "stack install")
        echo_summary "Installing fairhop"
        setup_develop "$FAIRHOP_DIR" "$FAIRHOP_EXTRAS"
        ;;
    "stack post-config")
        if is_service_enabled n-sch; then
            echo_summary "Configuring fairhop"
            fairhop_configure
        fi
        ;;
    "stack extra")
        # local.conf's post-config is merged after ours, so its weight_classes replaces ours.
        if is_service_enabled n-sch && ! fairhop_weigher_is_configured; then
            fairhop_configure
            restart_service devstack@n-sch.service
        fi
        ;;
    "unstack "*)
        fairhop_unconfigure
        ;;
    "clean "*)
        fairhop_clean
        ;;
    esac
fi
