# Three learners on five data sets. Each data set gets its own verdicts, and ranks sum them up.
# Five cannot give a winner across data sets at alpha 0.05, and the report says so: add your own.
name: many
datasets:
  breast_cancer: sklearn:breast_cancer
  digits: sklearn:digits
  iris: sklearn:iris
  wine: sklearn:wine
  diabetes: sklearn:diabetes
learners:
  linear: linear
  knn: knn
  tree: {use: tree, params: {min_samples_leaf: 3}}
