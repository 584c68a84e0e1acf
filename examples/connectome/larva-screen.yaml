# salticid connectome fetch larva
# salticid connectome run examples/connectome/larva-screen.yaml --snapshot larva.connectome --out larva-screen
title: Which of the larva's cell types shape its Kenyon cells' response to smell?
parameters: { synapse_mv: 0.45 }
steps: 2000
trials: 20
drive: [{ neurons: sens-ORN }]
readout: { class: KC }
screen: { silence: "*", by: type, top: 25 }
