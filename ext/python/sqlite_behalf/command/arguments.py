"""The command line."""

import json
import re
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from collections.abc import Callable, Sequence
from importlib.metadata import version
from typing import Any

from . import epilogs, importing, incident, mcp_setup, prices, queries, review, search, times

KEY = "the row's primary key; a JSON array if it has several columns"
POINT = f"a seq, or a time {times.FORMS}"
FLAG: dict[str, Any] = {"action": "store_true", "default": None}
# Their result is one table.
LISTS = ("actor", "log", "blame", "why", "diff", "search", "usage", "check")


def count(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**63:
        raise ArgumentTypeError(f"{text!r} is not a count; give a whole number, or 0 for all")
    return int(text)


def json_object(text: str) -> dict[str, Any]:
    try:
        value = json.loads(text)
    except ValueError:
        value = None
    if not isinstance(value, dict):
        raise ArgumentTypeError(f"{text!r} is not a JSON object; see --help for its form")
    return value


def names(text: str) -> list[str]:
    """Separated by commas, or a JSON array, in which a name may have one."""
    if not text.lstrip().startswith("["):
        return [name.strip() for name in text.split(",")]
    try:
        return list(json.loads(text))
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not a JSON array; write it as a,b") from None


NAMES: dict[str, Any] = {"type": names, "action": "extend", "metavar": "NAMES"}


def flag(option: str) -> str:
    return f"--{option.replace('_', '-')}"


def with_flags(message: str, args: Namespace) -> str:
    """Where an error of the extension names options that the subcommand has, names their flags."""

    def reword(phrase: re.Match[str]) -> str:
        named = re.findall(r'"(\w+)"', phrase[0])
        if not all(name in args for name in named):
            return phrase[0]
        return f"{phrase['lead'] or ''}{(phrase['joint'] or '').join(map(flag, named))}"

    options = r'(?:(?:the )?options? |(?P<lead>as with ))"\w+"(?:(?P<joint> or | and )"\w+")?'
    return re.sub(options, reword, message)


def parse(argv: Sequence[str]) -> Namespace:
    args, left_over = read_as_released(argv) or read(argv)
    sub: ArgumentParser = args.parser
    if left_over:
        sub.error(f"unrecognized arguments: {' '.join(left_over)}")
    if args.command == "undo":
        check_undo(sub, args)
    if args.command == "restore":
        check_restore(sub, args)
    if args.command == "review":
        review.check_arguments(sub, args)
    if args.command == "import":
        importing.check_arguments(sub, args)
    return args


def read(argv: Sequence[str]) -> tuple[Namespace, list[str]]:
    args, left_over = build_parser().parse_known_args(argv)
    if left_over:  # Before 3.13, argparse gives up on optional positionals at the first option.
        words = list(argv)
        words.remove(args.command)
        sub: ArgumentParser = args.parser
        return sub.parse_known_intermixed_args(words, Namespace(command=args.command))
    return args, []


def read_as_released(argv: Sequence[str]) -> tuple[Namespace, list[str]] | None:
    """In the first release, `undo DB KIND ID --skip` was short for --skip-conflicts.

    It still is if that leaves just a kind and an id, as it never does where --skip has its names.
    """
    if argv.count("--skip") != 1 or argv[0] != "undo":
        return None
    args, left_over = read(["--skip-conflicts" if word == "--skip" else word for word in argv])
    return None if left_over or args.id is None else (args, [])


def check_undo(sub: ArgumentParser, args: Namespace) -> None:
    members = queries.given(args, *incident.FILTER)
    if args.id is None and (args.kind is not None or not members):
        sub.error("say what to undo: a kind and an id, or a filter such as --since 2h --actor bot")
    for member in members:
        if args.kind is not None and member not in incident.OF_ANY_KIND:
            remedy = "use only a filter, as in --turn ID"
            sub.error(f"{flag(member)} does not go with a kind and an id; {remedy}")


def check_restore(sub: ArgumentParser, args: Namespace) -> None:
    tables = [*filter(None, [args.table]), *(args.tables or [])]
    if len(tables) != 1:
        sub.error("name one table to restore")
    args.table = tables[0]
    if (args.point is None) != bool(queries.given(args, *incident.OF_RESTORE)):
        sub.error("give either a point, or a filter such as --since 2h --actor bot")


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="behalf",
        description="Who changed each cell of a SQLite file, for whom, and in which agent turn.",
        epilog=epilogs.OF_COMMAND,
    )
    parser.add_argument("--version", action="version", version=version("sqlite-behalf"))
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)

    def command(
        name: str, query: Callable[..., object], summary: str, if_empty: str = ""
    ) -> ArgumentParser:
        description = f"{summary[0].upper()}{summary[1:]}."
        epilog = epilogs.OF_SUBCOMMAND.get(name)
        sub = commands.add_parser(name, help=summary, description=description, epilog=epilog)
        sub.add_argument("database", help="the SQLite file")
        sub.set_defaults(parser=sub, query=query, if_empty=if_empty, acting=None, csv=False)
        if name == "mcp":  # It prints no result.
            return sub
        form = sub.add_mutually_exclusive_group()
        form.add_argument("--json", action="store_true", help="print JSON, with every value whole")
        if name in LISTS:
            form.add_argument("--csv", action="store_true", help="print CSV, for a spreadsheet")
        return sub

    add_track(command("track", queries.track, "start recording the changes to tables"))
    add_actor(command("actor", queries.actor, "register or rename a person or an agent"))
    add_log(command("log", queries.log, "list the latest changes", "No changes."))
    add_blame(command("blame", queries.blame, "show who last changed each cell", "No such row."))
    add_why(command("why", queries.why, "follow a cell back to a prompt and a person"))
    add_diff(command("diff", incident.diff, "show what some changes came to", "No differences."))
    add_undo(command("undo", incident.undo, "take back a turn, a session, or all that matches"))
    add_restore(command("restore", incident.restore, "put a table or a row back as it stood"))
    add_review(command("review", review.review, "list, show and decide proposals", "No proposals."))
    add_mcp(command("mcp", mcp_setup.serve, "serve the file to a coding agent, over stdio"))
    add_import(command("import", importing.import_, "import agents' transcripts"))
    add_search(command("search", search.search, "find words in what was said", "No matches."))
    add_usage(command("usage", queries.usage, "sum tokens and cost", "No usage."))
    command("prices", prices.fill, "store the list prices of the models that the file has used")
    add_check(command("check", queries.check, "verify history and rules", "No problems."))
    add_repair(command("repair", queries.repair, "mend what another tool's migration broke"))
    command("seal", queries.seal, "hash all history that is new, and print a digest")
    add_erase(command("erase", queries.erase, "take values out of history, for good"))
    add_prune(command("prune", queries.prune, "take old changes out of history, for good"))
    add_renames(command("script", queries.script, "print the file's set-up as plain SQL"))
    return parser


def add_acting(sub: ArgumentParser) -> None:
    text = "the registered actor who is doing this; by default nobody is credited"
    sub.add_argument("--as", dest="acting", metavar="ACTOR", help=text)


def keep_abbreviations(sub: ArgumentParser, dest: str, *flags: str, **kind: Any) -> None:
    """These worked in the first release, and a newer flag would make them ambiguous."""
    sub.add_argument(*flags, dest=dest, help=SUPPRESS, **kind)


def add_names(sub: ArgumentParser, plural: str, help: str) -> None:
    """--table a --table b is --tables a,b."""
    flags = f"--{plural.removesuffix('s')}", f"--{plural}"
    sub.add_argument(*flags, dest=plural, **NAMES, help=help)


def add_when_and_who(sub: ArgumentParser) -> None:
    sub.add_argument("--since", type=times.moment, metavar="POINT", help=POINT)
    sub.add_argument("--until", type=times.moment, metavar="POINT", help="as for --since")
    for field in queries.SCOPE_FIELDS:
        text = f"only changes with this {field.replace('_', ' ')}"
        sub.add_argument(flag(field), metavar="ID", help=text)


def add_track(sub: ArgumentParser) -> None:
    sub.add_argument("table", nargs="?", default="*", help="by default, every table")
    sub.add_argument("--mask", metavar="COLUMNS", help="record their changes but not their values")
    sub.add_argument("--exclude", metavar="COLUMNS", help="leave them out of history")
    sub.add_argument("--skip", metavar="TABLES", help="of every table, leave these alone")
    sub.add_argument(
        "--require-actor", action=BooleanOptionalAction, help="refuse writes that have no actor"
    )
    sub.add_argument(
        "--parts", help="what the file is to have, such as history; by default a new one gets all"
    )
    sub.add_argument("--dry-run", **FLAG, help="report, and change nothing")
    add_acting(sub)


def add_actor(sub: ArgumentParser) -> None:
    sub.add_argument("id", help="what history will know them by")
    sub.add_argument("kind", help="human, agent, or a word of your own")
    sub.add_argument("name", nargs="?", help="for display")


def add_log(sub: ArgumentParser) -> None:
    sub.add_argument("table", nargs="?", help="list this table's changes, cell by cell")
    sub.add_argument("key", nargs="?", help=KEY)
    sub.add_argument(
        "-n", "--limit", type=count, default=50, help="how many changes (default 50; 0 for all)"
    )
    add_when_and_who(sub)
    keep_abbreviations(sub, "cause", "--c")
    keep_abbreviations(sub, "session", "--s")
    keep_abbreviations(sub, "turn", "--t")


def add_blame(sub: ArgumentParser) -> None:
    sub.add_argument("table", help="a tracked table")
    sub.add_argument("key", nargs="?", help=KEY)


def add_why(sub: ArgumentParser) -> None:
    sub.add_argument("table", help="a tracked table")
    sub.add_argument("key", help=KEY)
    sub.add_argument("column", nargs="?", help="by default, the row's last change is explained")


def add_filter(sub: ArgumentParser) -> None:
    add_when_and_who(sub)
    add_names(sub, "tables", "only changes to these tables")
    sub.add_argument("--skip", **NAMES, help="leave out these tables")
    add_names(sub, "columns", "only updates of these columns")
    sub.add_argument("--key", help=f"only one row of the table: {KEY}")


def add_shown(sub: ArgumentParser) -> None:
    text = "how many values and conflicts to show as text (default 50; 0 for all)"
    sub.add_argument("-n", "--limit", type=count, default=50, help=text)


def add_diff(sub: ArgumentParser) -> None:
    add_filter(sub)
    add_shown(sub)


def add_undo(sub: ArgumentParser) -> None:
    sub.add_argument(
        "kind", nargs="?", help="change, call, turn, session or undo; or give a filter"
    )
    sub.add_argument("id", nargs="?", help="its id; for a change, its seq")
    add_filter(sub)
    add_taking_back(sub)
    keep_abbreviations(sub, "acting", "--a")
    keep_abbreviations(sub, "skip_conflicts", "--sk", "--ski", **FLAG)


def add_restore(sub: ArgumentParser) -> None:
    sub.add_argument("table", nargs="?", help="a tracked table, which may have been dropped")
    sub.add_argument("point", nargs="?", type=times.moment, help=f"{POINT}; or give a filter")
    add_filter(sub)
    sub.add_argument("--children", **FLAG, help="also what refers to it by foreign keys")
    add_taking_back(sub)


def add_taking_back(sub: ArgumentParser) -> None:
    sub.add_argument("--dry-run", **FLAG, help="show what would change, and change nothing")
    add_shown(sub)
    sub.add_argument("--skip-conflicts", **FLAG, help="leave what has changed since")
    sub.add_argument("--force", **FLAG, help="overwrite what has changed since")
    sub.add_argument("--ignore", metavar="COLUMNS", help="neither undone nor a conflict")
    add_acting(sub)


def add_review(sub: ArgumentParser) -> None:
    sub.add_argument("id", nargs="?", help="a proposal to show or decide; without it, list them")
    sub.add_argument("--all", **FLAG, help="list those that are no longer pending too")
    add_shown(sub)
    decision = sub.add_mutually_exclusive_group()
    decision.add_argument("--approve", **FLAG, help="write the proposal's cells")
    decision.add_argument("--reject", **FLAG, help="turn the proposal down")
    sub.add_argument("--reason", help="kept with a rejection")
    add_acting(sub)


def add_mcp(sub: ArgumentParser) -> None:
    text = "whom it works for; an unknown id is registered as a human"
    sub.add_argument("--for", dest="cause", metavar="ID", required=True, help=text)
    sub.add_argument("--agent", metavar="NAME", help="tells one person's servers apart")
    sub.add_argument("--write", **NAMES, help="it may write these: a table, table.column or '*'")
    sub.add_argument("--max-rows", type=int, metavar="N", help="more rows than N need approval")
    sub.add_argument("--approval", **FLAG, help="every write needs approval")
    sub.add_argument(
        "--grant",
        nargs=2,
        action="append",
        metavar=("TABLE", "JSON"),
        help="it may write this table; these options of behalf_grant outrank the other flags",
    )
    sub.add_argument("--reveal", **NAMES, help="it may read these columns, which look like secrets")
    sub.add_argument(
        "--timeout",
        type=mcp_setup.seconds,
        default=5,
        metavar="SECONDS",
        help="how long a call's SQL may run (default 5)",
    )


def add_import(sub: ArgumentParser) -> None:
    text = "a transcript, a folder, a zip, a pattern such as *.jsonl, or - for standard input"
    sub.add_argument("paths", nargs="*", metavar="path", help=f"{text}; with none, it asks")
    text = "a file name for standard input, which may become the session's id; by default a hash"
    sub.add_argument("--name", help=text)
    sub.add_argument("--cause", metavar="ACTOR", help="whom the sessions worked for")
    sub.add_argument("--format", help="the transcripts' format; by default it is detected")
    add_acting(sub)


def add_search(sub: ArgumentParser) -> None:
    search.add_arguments(sub)
    text = "how many of the latest messages (default 50; 0 for all)"
    sub.add_argument("-n", "--limit", type=count, default=50, help=text)


def add_usage(sub: ArgumentParser) -> None:
    sub.add_argument(
        "--by",
        action="append",
        choices=queries.USAGE_GROUPS,
        help="what to group by; may be repeated (default: cause and model)",
    )
    sub.add_argument("--since", type=times.instant, metavar="TIME", help=f"a time {times.FORMS}")
    sub.add_argument("--until", type=times.instant, metavar="TIME", help="as for --since")


def add_check(sub: ArgumentParser) -> None:
    sub.add_argument("digest", nargs="?", help="from behalf seal; history must still match it")


def add_repair(sub: ArgumentParser) -> None:
    add_renames(sub)
    sub.add_argument("--strict", **FLAG, help="if anything would be skipped, repair nothing")
    add_acting(sub)


def add_erase(sub: ArgumentParser) -> None:
    sub.add_argument("kind", help="row, message, session, actor, event or proposal")
    sub.add_argument("id", help="its id; for a row, its key")
    sub.add_argument("--table", help="the row's table")
    sub.add_argument(
        "--children",
        action=BooleanOptionalAction,
        help="also erase the rows that refer to the row; either way, report what remains",
    )
    sub.add_argument(
        "--erase-key",
        action=BooleanOptionalAction,
        help="erase the row's key; by default, only if it is not a number",
    )
    sub.add_argument("--sessions", **FLAG, help="also erase the sessions that work for the actor")
    add_forgetting(sub)


def add_prune(sub: ArgumentParser) -> None:
    text = f"a time, {times.FORMS}; a number is Unix seconds, and not a seq"
    sub.add_argument("before", type=times.cutoff, help=text)
    add_names(sub, "tables", "prune only these tables; [] is none")
    add_names(sub, "columns", "take only the overwritten values of these columns")
    sub.add_argument("--conversations", **FLAG, help="also remove sessions idle since then")
    add_forgetting(sub)


def add_forgetting(sub: ArgumentParser) -> None:
    sub.add_argument("--dry-run", **FLAG, help="report, and change nothing")
    sub.add_argument("--reason", help="kept with the event that records this")
    add_acting(sub)


def add_renames(sub: ArgumentParser) -> None:
    for what, form in (("columns", '{"table":{"old":"new"}}'), ("tables", '{"old":"new"}')):
        sub.add_argument(
            f"--renamed-{what}",
            type=json_object,
            metavar="JSON",
            help=f"the {what} that a rebuild renamed, as {form}",
        )
