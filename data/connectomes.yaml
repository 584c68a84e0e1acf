# What `salticid connectome fetch` knows. The adult flies' sizes and hashes are from flyconn's registry.
shiu-630:
  title: The adult fly's brain, FlyWire release 630, as Shiu et al. modelled it
  licence: MIT
  cite: Shiu et al., Nature 634, 210-219 (2024); Dorkenwald et al., Nature 634, 124-138 (2024)
  under: https://raw.githubusercontent.com/philshiu/Drosophila_brain_model/main/
  edges:
    file: 2023_03_23_connectivity_630_final.parquet
    bytes: 86630944
    sha256: 94db8c650533bc36ffa3223f2e62325d5648b8d6bd31c3a4e1c804628c7557b3
  neurons:
    - file: 2023_03_23_completeness_630_final.csv
      bytes: 3057611
      sha256: e6b71e17671a9bdb05f55e4bc6774640a1418cb7a05125e0fc994ad40f9bfdfb
  expect: { neurons: 127400, edges: 14687178 }

flywire-783:
  title: The adult fly's brain, FlyWire release 783, with cell types and the signs of Shiu et al.
  licence: FlyWire's terms; treat it as non-commercial
  cite: >-
    Dorkenwald et al., Nature 634, 124-138 (2024); Schlegel et al., Nature 634, 139-152 (2024);
    Eckstein, Bates et al., Cell 187 (2024)
  under: https://storage.googleapis.com/flywire-data/codex/data/fafb/783/
  edges:
    file: connections.csv.gz
    bytes: 50289304
    sha256: d49dd692e59e153aa3c83f5257bfc0eff51247b86d7bb183386c6d1622c70fc9
  neurons:
    - file: neurons.csv.gz
      bytes: 1679884
      sha256: 6a6b3759e635f0f35a677d169052362131ec61d95f55919298b55c43fce4e719
    - file: classification.csv.gz
      bytes: 934402
      sha256: e946b552f4056dfc977707be0674609832c3f64332a22d69dc0d9615e7aae663
    - file: consolidated_cell_types.csv.gz
      bytes: 901707
      sha256: 8aba246d71dc40361677493629972ce3883048c3d02010adc42bda22962a1a2d
  signs: shiu

malecns-1.0:
  title: The adult male fly's brain and nerve cord, with edges of five synapses or more
  licence: CC BY 4.0
  cite: The MaleCNS connectome, version 1.0, from Janelia's FlyEM and its collaborators; see male-cns.janelia.org
  under: https://storage.googleapis.com/flyem-male-cns/v1.0/connectome-data/flat-connectome/
  edges:
    file: connectome-weights-male-cns-v1.0-minconf-0.5.feather
    bytes: 1051241946
    sha256: e35da783d1c686b2b58b3b87cd6a403ae43bfcfba8bff28e08ef752c1a56afc1
  neurons:
    - file: body-annotations-male-cns-v1.0-minconf-0.5.feather
      bytes: 14483314
      sha256: 2177e246113e4cfbf1e7772ec37c6da1955ff22e8063d0b1f833101f99a9a3b2
    - file: body-neurotransmitters-male-cns-v1.0.feather
      bytes: 43282834
      sha256: 95c9289220663abeb3409f3ad9e5a7f8a53f8093f5139d15502cd08da8879621
  expect: { neurons: 166606, edges: 6240402 }

larva:
  title: The larval fly's brain. It names no transmitters, so its signs are a guess
  licence: MIT
  cite: Winding, Pedigo et al., Science 379, eadd9330 (2023); Pedigo et al., eLife 12, e83739 (2023)
  under: https://raw.githubusercontent.com/neurodata/bilateral-connectome/2f56a81/data/elife/
  edges:
    file: G_edgelist.txt
    bytes: 2514626
    sha256: 4f1e576776a1a02d3cc103d997e1ea7fa41a1f0e47859d94ee8f83790e2ed216
  neurons:
    - file: meta_data.csv
      bytes: 2848654
      sha256: 9f393b4c481d31926aa46d031061a559db7999afe76a6ad7d740db43c6f785f4
  unknown_sign: 1
  overrides:
    - { neurons: { superclass: LNs }, sign: -1 }
    - { neurons: { class: APL }, sign: -1 }
    - { neurons: { class: MBIN }, sign: 0 }
  expect: { neurons: 3591, edges: 119010 }

worm:
  title: The hermaphrodite C. elegans, without muscles or gap junctions. All but GABA is taken to excite
  licence: MIT
  cite: Cook et al., Nature 571, 63-71 (2019), with OpenWorm's labels
  under: https://raw.githubusercontent.com/openworm/c302/9cccbab/c302/data/
  edges:
    file: herm_full_edgelist.csv
    bytes: 245463
    sha256: 142693f17556148d7f962835b18ac6dd5af18b7467eef61815ebc1dd5474c0ca
  neurons:
    - file: owmeta_cache.json
      bytes: 142700
      sha256: 064374a0fba18a6f0661a005032144ce91f46973722e1f07bccabaf2f56e6ed0
  unknown_sign: 1
  drop_unknown: true
  expect: { neurons: 302, edges: 3638 }
