#!/bin/bash
# Puts fairhop's plugins into Nova's configuration, and takes them out.

FAIRHOP_WEIGHERS=nova_filters.weighers.LocationWeigher,nova_filters.weighers.TrustWeigher
FAIRHOP_FILTERS=FairShareFilter,MaxHopsFilter,TenantSpreadFilter,TrustFilter
FAIRHOP_AVAILABLE=nova_filters.filters.all_filters
# Nova's defaults, which setting an option replaces.
FAIRHOP_STOCK_WEIGHERS=nova.scheduler.weights.all_weighers
FAIRHOP_STOCK_FILTERS=ComputeFilter,ComputeCapabilitiesFilter,ImagePropertiesFilter
FAIRHOP_STOCK_FILTERS+=,ServerGroupAntiAffinityFilter,ServerGroupAffinityFilter
FAIRHOP_STOCK_AVAILABLE=nova.scheduler.filters.all_filters

# fairhop_items OPTION: a scheduler option's items, one to a line.
function fairhop_items {
    iniget_multiline "$NOVA_CONF" filter_scheduler "$1" | tr -d "\"'" | tr ', ' '\n' | sed '/^$/d'
}

# fairhop_set_items OPTION ITEMS, which are separated by commas.
function fairhop_set_items {
    if [[ $1 == available_filters ]]; then # Nova takes a line for each of these.
        iniset_multiline "$NOVA_CONF" filter_scheduler "$1" "${2//,/ }"
    else
        iniset "$NOVA_CONF" filter_scheduler "$1" "$2"
    fi
}

# fairhop_add_items OPTION STOCK OURS
function fairhop_add_items {
    local before items item
    before=$(fairhop_items "$1" | paste -sd,)
    items=${before:-$2}
    for item in ${3//,/ }; do
        [[ ,$items, == *,$item,* ]] || items+=,$item
    done
    [[ $items == "$before" ]] || fairhop_set_items "$1" "$items"
}

# fairhop_remove_items OPTION STOCK OURS
function fairhop_remove_items {
    local others
    others=$(fairhop_items "$1" | { grep -vxF "${3//,/$'\n'}" || true; } | paste -sd,)
    if [[ -z $others || $others == "$2" ]]; then
        inidelete "$NOVA_CONF" filter_scheduler "$1"
    else
        fairhop_set_items "$1" "$others"
    fi
}

# fairhop_each_list FUNCTION
function fairhop_each_list {
    "$1" weight_classes "$FAIRHOP_STOCK_WEIGHERS" "$FAIRHOP_WEIGHERS"
    "$1" available_filters "$FAIRHOP_STOCK_AVAILABLE" "$FAIRHOP_AVAILABLE"
    "$1" enabled_filters "$FAIRHOP_STOCK_FILTERS" "$FAIRHOP_FILTERS"
}

function fairhop_add_middleware {
    sed -i -E '/^keystone *=/ { / fairhop /! s/ keystonecontext / keystonecontext fairhop / }' \
        "$NOVA_API_PASTE_INI"
    iniset "$NOVA_API_PASTE_INI" filter:fairhop paste.filter_factory \
        nova_filters.middleware:filter_factory
}

function fairhop_remove_middleware {
    sed -i -E -e '/^keystone *=/ s/ fairhop / /' \
        -e '/^\[filter:fairhop\]/d' -e '/= *nova_filters\.middleware:/d' "$NOVA_API_PASTE_INI"
}
