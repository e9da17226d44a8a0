"""The Prefect server that a run reports to. All use of Prefect's internals is here."""
