"""What each command does. Each imports only what it needs, so that the quick ones stay quick."""
