# salticid connectome fetch larva
# salticid connectome run examples/connectome/larva-curve.yaml --snapshot larva.connectome --out larva-curve
title: The larva's response to smell, at two strengths of synapse
steps: 2000
trials: 10
drive: [{ neurons: sens-ORN }]
readout: { projection: { superclass: PNs }, kenyon: { class: KC }, descending: { superclass: dVNCs } }
grid: { synapse_mv: [0.275, 0.45], rate_hz: 0..200 by 40 }
