# Placement: three sites with grids of their own, none of which can hold all of the load.
defaults:
  - a2drl
  - override /agent@_global_.agent: planner
  - _self_

name: sites
hosts: 24
vms: 180
# Of the four types of a2drl, the two in the middle.
host_types:
  dell_c6320: {weight: 0}
  hitachi_ha8000: {weight: 0}

sites:
  north:
    pue: 1.15
    carbon: {mean: 380.0, swing: 90.0, peak_h: 19.0, noise: 60.0}
    price: {mean: 95.0, swing: 30.0, peak_h: 18.0, noise: 20.0}
  south:
    pue: 1.2
    carbon: {mean: 410.0, swing: 40.0, peak_h: 1.0, noise: 50.0}
    price: {mean: 45.0, swing: 25.0, peak_h: 23.0, noise: 15.0}
  west:
    pue: 1.25
    carbon: {mean: 260.0, swing: 90.0, peak_h: 7.0, noise: 30.0}
    price: {mean: 65.0, swing: 35.0, peak_h: 3.0, noise: 15.0}
