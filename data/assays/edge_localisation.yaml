# FlyBrain's edge localisation, for MaleCNS: give the graph with --snapshot.
title: DNa02's own edges to the leg motor cells carry its effect
populations_from: malecns
seed: 7
steps: 2000
trials: 20
parameters: { refractory_ms: 2, delay_ms: 1 }
claims:
  - name: dna02_direct_edges
    drive: [{ neurons: dna02 }]
    # Nothing feeds back, so that it spikes alike in every condition.
    cut: { to: dna02 }
    conditions:
      direct_cut: { cut: { from: dna02, to: motor } }
      control: { matched_cut: { like: { from: dna02, to: motor }, among: { from: dna02, to: interneurons } } }
      undriven: { drive: [] }
    checks:
      - value: abs(timing.dna02 - direct_cut.timing.dna02) + abs(timing.dna02 - control.timing.dna02)
        at_most: 0
        otherwise: underpowered
        reason: the source spikes differently between conditions
      - { value: motor - direct_cut.motor, at_least: 0, otherwise: wrong_direction, reason: the cut raises the motor cells }
      - { value: motor - undriven.motor, above: 0, reason: the drive moves no motor cell }
      - { value: 1 - direct_cut.motor / motor, at_least: 0.2, reason: the cut takes less than a fifth }
      - { value: (control.motor - direct_cut.motor) / motor, at_least: 0.1, reason: the control takes about as much }
