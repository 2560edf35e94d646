"""What `--help` says after the flags: for the command, and for each subcommand that needs it."""

from .mcp_tools import HEAP_BYTES, LIKE_BYTES, VALUE_BYTES

OF_COMMAND = """Only actor and import create a file that is missing. A list of names is separated by
commas. In JSON a BLOB is {"blob": "00ff"}, and infinity is {"real": "inf"}. CSV is in UTF-8, quotes
all text, leaves NULL empty, and writes a BLOB as x'00ff'. Remarks go to stderr. NO_COLOR turns
colour off. The exit status is 1 for an error or a failed check, 2 for wrong arguments, and 130
after Ctrl-C."""

DRY_RUN = """A dry run does the work and rolls it back, so it needs the write lock. It passes over
conflicts unless you give --force."""

OF_SUBCOMMAND = {
    "log": """A field must equal the value that you give, so --session, --turn and --tool-call leave
        out the changes of sub-agents.""",
    "diff": """A change must match every flag. The totals, JSON and CSV cover everything, whatever
        -n says.""",
    "undo": f"""With a kind and an id, the only filters are --table, --skip, and --session for a
        turn or a call whose id repeats. {DRY_RUN}""",
    "restore": f"""--table and --key say what to restore, and so go with a point as well as with a
        filter. {DRY_RUN}""",
    "review": "--approve and --reject need --as, with an actor of the kind human.",
    "mcp": f"""Each start replaces the agent's grants. A server that is already running for that
        agent loses what was revoked. If a grant was added or changed, that server can only read
        until you restart it. Secrets are found by their names, and only at the start. A secret in a
        primary key cannot be masked, so it needs --reveal. Run behalf track before the agent writes
        a new table. The agent's undo fails on any conflict, and cannot take back an approved
        proposal or put back a masked value. If the client sends no id for a call, a retry writes
        again. The timeout cannot stop one row's functions midway. A value or a row can have
        {VALUE_BYTES >> 20} MiB, a LIKE pattern {LIKE_BYTES} bytes, and SQLite's heap
        {HEAP_BYTES >> 30} GiB.""",
    "import": """Several paths are imported as if they lay in one folder, so a file among them that
        is no transcript is skipped. If a path is missing, nothing is imported. A compressed file is
        not opened again while its size and time stay the same, and an archive inside a zip is
        skipped. With no path, CLAUDE_CONFIG_DIR and CODEX_HOME take the places of ~/.claude and
        ~/.codex. In a file that has list prices, those of any new model are added.""",
    "search": """A word also matches as a part of a longer one, and no character is special. The
        search covers every branch, but not ids, images or erased messages.""",
    "usage": "Days and months are in UTC, and both --since and --until are included.",
}
