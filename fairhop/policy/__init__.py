"""Pure decisions: no I/O, no clock, no configuration. Plugins, audit and simulator share them."""
