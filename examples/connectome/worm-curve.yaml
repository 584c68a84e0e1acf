# salticid connectome fetch worm
# salticid connectome run examples/connectome/worm-curve.yaml --snapshot worm.connectome --out worm-curve
title: The worm's command neurons, as its nose is touched more often
parameters: { synapse_mv: 0.55 }
steps: 5000
trials: 20
drive: [{ neurons: [ASH, FLP] }]
readout: { backward: [AVA, AVD, AVE], forward: [AVB, PVC] }
grid: { rate_hz: 0..200 by 25 }
runs: [{ name: intact }, { name: rewired, null_model: rewired }]
