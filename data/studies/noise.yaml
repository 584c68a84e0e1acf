title: Trained under one level of noise, and evaluated under each
analyses: [noise_matrix]
