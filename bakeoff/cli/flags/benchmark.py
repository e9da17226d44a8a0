"""The commands that fit learners, now or later."""

from bakeoff.cli.flags.command import JSON, NAME_AND_STORE, VERDICT, Command, Flags
from bakeoff.cli.flags.table import COLUMNS, READING, SPLITS

_LEARNERS: Flags = {
    "--learners A,B,...": "dummy, linear, knn, naive_bayes, tree, forest, boosting, svm, lightgbm, xgboost, "
    "catboost, an import path, or file.py:name (default linear,forest)"
}
_FITS: Flags = {
    "--metric M,...": "the first decides: error, f1, auc, pr_auc, log_loss, rmse, mae, any scikit-learn "
    "scorer, pinball:quantile=0.9, cost:false_positive=1:false_negative=5, or file.py:name",
    "--threshold P": "predict the positive class from this probability; or tuned, inside each training set",
    "--curve": "also fit the two leaders on an eighth, a quarter and half of the training rows",
    "--seed N": "for the splits and the learners (default 0)",
    "--rounds N": "fit N rounds of three folds (default: up to 10, until the verdicts are clear)",
    "--seeds N": "with one test set: fit a learner that has randomness N times (default: up to 10)",
    "--timeout SECONDS": "the longest that one fit may take",
    "--budget PERIOD": "start no round of fits that would end after this time, such as 10m",
    "--stop-early": "for subsample and kfold: stop fitting a learner once its verdicts are settled",
}
_MACHINES: Flags = {
    "--workers N": "fits at a time (default: the usable cores)",
    "--cluster ADDRESS": "a Dask scheduler, or local to start one",
    "--cluster-wait SECONDS": "how long to wait while the cluster has no worker (default 15)",
    "--fresh": "reuse no stored fit",
}
_WHEN: Flags = {
    "--cron EXPR": 'when to run, such as "0 2 * * *"',
    "--every PERIOD": "how often to run, such as 30m, 6h or 1d",
    "--timezone ZONE": "such as Europe/Paris (default: this machine's)",
}
_WHERE: Flags = {
    "--pool NAME": "the work pool",
    "--worker-config PATH": "where the workers find the config (default: where it is here)",
}
_REFIT: Flags = {
    "--output PATH": "the file to write, which joblib.load reads",
    "--learner NAME": "another learner than the run's choice",
    "--dataset NAME": "the data set, if the run has several",
    "--config PATH": "the config that made the run, if the stored one hides a parameter",
}
_PORT: Flags = {"--port N": "for the Prefect server, if one is started (default: a free one)"}
_RUN = {"fits": _FITS, "splits": SPLITS, "verdict": VERDICT, "machines": _MACHINES, "output": NAME_AND_STORE}

COMMANDS = {
    "compare": Command(
        "compare learners on a table, or on sklearn:breast_cancer and the like",
        "TABLE",
        {"what to compare": _LEARNERS | COLUMNS, **_RUN, "reading the file": READING},
        "benchmark",
    ),
    "run": Command("run the benchmark in a YAML config", "CONFIG", _RUN, "benchmark"),
    "refit": Command(
        "train a run's chosen learner on all rows, and save it",
        "RUN_FOLDER",
        {"model": _REFIT | JSON},
        "refit",
        required=("--output",),
    ),
    "schedule": Command(
        "run a config again and again, until stopped", "CONFIG", {"when": _WHEN | _PORT, **_RUN}, "automation"
    ),
    "deploy": Command(
        "register a config on a Prefect work pool",
        "CONFIG",
        {"where and when": _WHERE | _WHEN, **_RUN},
        "automation",
        required=("--pool",),
    ),
}
