# salticid connectome fetch worm
# salticid connectome run examples/connectome/worm-screen.yaml --snapshot worm.connectome --out worm-screen
title: Which of the worm's cell types carry a touch on the nose to its backward motor neurons?
parameters: { synapse_mv: 0.55 }
steps: 5000
trials: 30
drive: [{ neurons: [ASH, FLP], rate_hz: 100 }]
readout: { type: [VA, DA] }
screen: { silence: "*", by: type, top: 40 }
