# Which learner forecasts a week of sales for three stores, if the last two days' sales are not yet known?
datasets:
  sales: {path: data/sales.csv, target: units, time: day}
learners: [forest, linear]
metric: mae
resampling: {gap: 2, horizon: 7}
