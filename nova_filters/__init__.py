"""OpenStack: the scheduler plugins, the cloud as a source, and its checks."""
