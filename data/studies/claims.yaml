title: BIONG's five claims
analyses: [claims, noise_matrix]
