"""What reports, stored configs and Prefect may show."""
