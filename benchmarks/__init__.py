"""Times scenelens beside ruff and ty. Run it with scripts/benchmark."""
