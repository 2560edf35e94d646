"""The benchmark that `make bench` runs: a module for each subject, listed in __main__.py."""
