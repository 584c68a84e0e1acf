# The sugar experiment of Shiu et al. (Nature, 2024): 21 taste neurons drive MN9, which extends the proboscis.
#   salticid connectome fetch shiu-630
#   salticid connectome run examples/connectome/sugar.yaml --snapshot shiu-630.connectome --out sugar
# In the authors' stored results, MN9 fires at 67.0 Hz under a drive of 100 Hz, and at 93.3 Hz under 200 Hz.
# We have not been able to run it on the real edges.
title: Sugar neurons and MN9
steps: 10000
trials: 30
drive:
  - neurons:
      count: 21
      id:
        - 720575940624963786
        - 720575940630233916
        - 720575940637568838
        - 720575940638202345
        - 720575940617000768
        - 720575940630797113
        - 720575940632889389
        - 720575940621754367
        - 720575940621502051
        - 720575940640649691
        - 720575940639332736
        - 720575940616885538
        - 720575940639198653
        - 720575940620900446
        - 720575940617937543
        - 720575940632425919
        - 720575940633143833
        - 720575940612670570
        - 720575940628853239
        - 720575940629176663
        - 720575940611875570
readout: { MN9: { id: 720575940660219265 } }
grid: { rate_hz: [100, 200] }
