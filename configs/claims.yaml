# Does a Poisson model predict claims a year better than the mean? A policy counts for the years that it ran.
datasets:
  claims: {path: data/claims.csv, target: frequency, weight: years, independent_rows: true}
learners:
  poisson: {use: sklearn.linear_model.PoissonRegressor, params: {alpha: 0.001}}
  mean: dummy
metric: [poisson_deviance, mae]
