# Which learner best tells malignant from benign tumours? 569 real cases, bundled with scikit-learn.
name: demo
datasets:
  breast_cancer: sklearn:breast_cancer
learners:
  linear: linear
  forest: forest
  tree: tree
