# The settings that every placement scenario has, at the values that leave their feature off.
fleet: null  # in place of host_types: an OpenDC topology, Alibaba's node list, or names of servers
overcommit: null  # VMs reserve their cores, up to this many times a host's
switch_off: true  # false keeps every host on
migrate: true

boot_s: 0.0  # at idle power, in place of switch_on_s
shutdown_s: 0.0
failures:
  mtbf_h: null  # the mean time for which a host stays up
  site_mtbf_h: null  # and a whole site
  repair_h: 2.0
  path: null  # a table of outages: host or site, start_s, and end_s or duration_s
  lost_progress: 1.0  # the share of its work so far that an evicted task does again

# Each a file, a number, {path, column, time_zone, …} or {mean, swing, peak_h, noise}.
carbon: null  # g/kWh
price: null  # for a MWh
pue: 1.0
start: null  # in UTC; null is the trace's own date, or else a day that the seed picks
forecast_error: 0.15  # a day ahead, as a share of the signal's size
sites: null  # by name, each with any of hosts, fleet, carbon, price and pue
between_sites:
  bandwidth_mbps: 500.0  # for each migration
  energy_j_per_mb: 10.0
  cost_per_gb: 0.02
