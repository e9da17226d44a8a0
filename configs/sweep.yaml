# Overfitting, made visible: training error falls with a tree's depth while test error turns back up.
name: sweep
datasets:
  diabetes: sklearn:diabetes
learners:
  linear: linear
  tree: {use: tree, sweep: {max_depth: [1, 2, 4, 8]}}
baseline: linear
