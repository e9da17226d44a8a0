"""Where a file is: on this machine, or behind a URL."""
