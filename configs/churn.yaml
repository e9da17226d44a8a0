# Does a tuned LightGBM find leaving customers better than a linear model, and for which customers?
# It needs the extra "lightgbm". Afterwards: bakeoff refit RUN_FOLDER --output model.joblib
datasets:
  churn: {path: data/churn.csv, target: churned, positive: "yes"}
learners:
  lightgbm: {use: lightgbm, params: {n_estimators: 60}, tune: {num_leaves: [4, 16]}}
  linear: linear
metric:
  - pr_auc
  - {use: cost, params: {false_positive: 1, false_negative: 5}}
baseline: linear
by: contract
