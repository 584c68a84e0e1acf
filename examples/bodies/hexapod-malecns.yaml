# salticid connectome fetch malecns-1.0 --out examples/bodies/malecns-1.0.connectome
# salticid connectome claim examples/bodies/hexapod-malecns.yaml
# We have not had the data: this has been run only on a made-up graph with these labels.
title: MaleCNS in the hexapod
body: hexapod
snapshot: malecns-1.0.connectome
populations_from: malecns
learning:
  rule: two_way
  kenyon_cells: { class: Kenyon_Cell }
  output_neurons: { class: MBON }
  reward: { class: DAN, type: PAM* }
  punishment: { class: DAN, type: PPL1* }
