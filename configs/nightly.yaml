# A regression check to run every night:  bakeoff schedule configs/nightly.yaml --cron "0 2 * * *"
# It fails when a learner is worse than the one in production, or worse than it was the night before.
name: nightly
datasets:
  diabetes: sklearn:diabetes
learners:
  production: linear
  candidate: {use: "models.py:make_candidate", params: {alpha: 0.5}}
metric: [mae, r2]
baseline: production
baseline_run: previous
fail_if_worse: true
timeout: 600
