format: 1
name: frozen
datasets:
  iris:
    path: sklearn:iris
    task: classification
learners:
  linear:
    use: linear
  tree:
    use: tree
metric:
- error
- log_loss
resampling:
  scheme: subsample
  splits: 4
  test_size: 0.4
  seed: 0
alpha: 0.05
