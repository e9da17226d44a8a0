"""Write the four made-up tables that the example configs read: python configs/data/make.py"""

from pathlib import Path

import numpy as np
import pandas as pd


def churn(random: np.random.Generator, rows: int = 1500) -> pd.DataFrame:
    """New customers with high charges leave, and so do those who call support often."""
    table = pd.DataFrame(
        {
            "contract": random.choice(["monthly", "yearly"], rows, p=[0.6, 0.4]),
            "months": random.integers(1, 72, rows),
            "charge": random.uniform(20, 120, rows).round(2),
            "calls": random.poisson(1.2, rows),
        }
    )
    is_at_risk = (table.contract == "monthly") & (table.months < 24) & (table.charge > 60)
    chance = 0.06 + 0.6 * is_at_risk + 0.3 * (table.calls >= 3)
    return table.assign(churned=np.where(random.random(rows) < chance, "yes", "no"))


def claims(random: np.random.Generator, rows: int = 2000) -> pd.DataFrame:
    """Claims a year. A policy that ran for longer says more, so its years are its weight."""
    table = pd.DataFrame(
        {
            "age": random.integers(18, 80, rows),
            "area": random.choice(["city", "town", "rural"], rows),
            "years": random.uniform(0.3, 3, rows).round(2),
        }
    )
    rate = np.exp(-0.3 - 0.025 * (table.age - 45) + 0.5 * (table.area == "city"))
    return table.assign(frequency=(random.poisson(rate * table.years) / table.years).round(3))


def credit(random: np.random.Generator, rows: int = 3000) -> pd.DataFrame:
    """A loan goes bad more often where it is large for the income, and most of all for a new employee."""
    table = pd.DataFrame(
        {
            "income": random.lognormal(10.4, 0.4, rows).round(-2),
            "amount": random.lognormal(8.8, 0.6, rows).round(-2),
            "years_in_job": random.integers(0, 20, rows),
            "home": random.choice(["owner", "tenant"], rows),
        }
    )
    is_stretched = table.amount > 0.22 * table.income
    chance = (
        0.04
        + 0.12 * is_stretched
        + 0.55 * (is_stretched & (table.years_in_job < 6))
        + 0.05 * (table.home == "tenant")
    )
    return table.assign(status=np.where(random.random(rows) < chance, "bad", "good"))


def sales(random: np.random.Generator, days: int = 300) -> pd.DataFrame:
    """Three stores' daily sales, which rise at weekends and with a promotion."""
    dates = pd.date_range("2025-01-01", periods=days)
    table = pd.MultiIndex.from_product([dates, ["A", "B", "C"]], names=["day", "store"]).to_frame(index=False)
    table["promotion"] = random.integers(0, 2, len(table))
    usual = table.store.map({"A": 40, "B": 70, "C": 120}) * (1 + 0.5 * (table.day.dt.day_of_week >= 5))
    return table.assign(units=random.poisson(usual * (1 + 0.25 * table.promotion)))


if __name__ == "__main__":
    for make in (churn, claims, credit, sales):
        make(np.random.default_rng(0)).to_csv(Path(__file__).with_name(f"{make.__name__}.csv"), index=False)
