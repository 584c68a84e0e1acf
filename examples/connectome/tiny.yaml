# One kick travels from a sensor through a relay to a motor neuron, unless the relay is lesioned.
title: The tiny causal experiment
circuit:
  sensor: { role: sensory, to: { relay: 200 } }
  relay: { role: interneuron, to: { motor: 200 } }
  motor: { role: motor }
steps: 300
driven: sensor
kicks: { step: [0], neuron: [sensor] }
runs:
  - { name: intact }
  - { name: relay silenced, silence: relay }
  - { name: relay ablated, ablate: relay }
