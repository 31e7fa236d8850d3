# −(αE + βT + γC) − λΦ for each interval.
alpha: 1.0
beta: 1.0
gamma: 0.1
lambda: 4.0
carbon: 0.0  # weighs E at the intensity of each site, over 400 g/kWh
bill: 0.0  # and at its price, over 100 for a MWh
sla: share  # or indicator: 1 if more than sla_tolerance went unserved or a task is overdue
sla_tolerance: 0.01
max_slowdown: 100.0
# E and C are divided by these, times the number of VM slots: 1,200 W and $25 an hour at 100.
power_scale_w_per_vm: 12.0
price_scale_per_vm_h: 0.25
