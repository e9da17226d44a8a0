# Should a lender switch to a tuned booster? Each learner gets the threshold that earns the most.
# It needs the extra "lightgbm". Afterwards: bakeoff refit RUN_FOLDER --output model.joblib
datasets:
  loans: {path: data/credit.csv, target: status, positive: bad}
learners:
  logistic: linear
  booster: {use: lightgbm, params: {n_estimators: 40, min_child_samples: 10}, tune: {num_leaves: [4, 8]}}
metric:
  - {use: "profit.py:profit", higher_is_better: true, columns: [amount]}
  - auc
  - error
threshold: tuned
baseline: logistic
by: home
curve: true
