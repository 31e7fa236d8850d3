# The settings that every placement scenario has, at the values that leave their feature off.
fleet: null  # in place of host_types: an OpenDC topology, Alibaba's node list, or names of servers
overcommit: null  # VMs reserve their cores, up to this many times a host's
switch_off: true  # false keeps every host on
migrate: true
