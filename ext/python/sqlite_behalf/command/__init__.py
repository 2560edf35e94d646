"""The `behalf` command. Each subcommand is a thin call of the SQL."""
