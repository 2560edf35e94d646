"""Letting contenders take turns, and holding this build to a fraction of the release's cost."""

import gc
from collections.abc import Callable, Iterable, Mapping, Sequence
from statistics import mean, median
from typing import Protocol, TypeVar

from bench.contenders import Contender
from bench.report import ratios, show_bytes, table, verdict, with_spread
from bench.settings import Settings


class Named(Protocol):
    name: str


T = TypeVar("T", bound=Named)
SIZE = "File size"  # the one work whose figures are bytes
# A figure for each round, by the contender's name.
Samples = Mapping[str, Sequence[float]]


def take_turns(
    settings: Settings,
    name: str,
    contenders: Sequence[T],
    job: Callable[[T], float],
    before_turn: Callable[[], object] = lambda: None,
) -> Samples:
    """In each turn, the job gives its cost for one contender after another.

    Another goes first in each turn, and a round is the mean of neighbouring turns, so that a busy
    moment on the machine falls on all alike.
    """
    costs: dict[str, list[float]] = {each.name: [] for each in contenders}
    for turn in range(settings.turns):
        before_turn()
        first = turn % len(contenders)
        gc.disable()
        for each in (*contenders[first:], *contenders[:first]):
            costs[each.name].append(job(each))
            settings.meter.keep_profile(f"{name} {each.name}")
        gc.enable()
    size = settings.turns // settings.rounds
    return {
        who: [mean(figures[start : start + size]) for start in range(0, len(figures), size)]
        for who, figures in costs.items()
    }


def at_most(figures: Sequence[float], limit: float) -> list[str]:
    """The cells for a figure, its target, and whether that holds to the two decimals shown."""
    return [with_spread(figures), f"{limit}", verdict(round(median(figures), 2) <= limit)]


def beside_release(
    name: str, samples: Samples, limit: float, show: Callable[[float], str], ours: str = "behalf"
) -> list[str]:
    costs = samples["release"], samples[ours]
    medians = ((show_bytes if name == SIZE else show)(median(each)) for each in costs)
    return [name, *medians, *at_most(ratios(samples[ours], samples["release"]), limit)]


def targets_table(lines: Iterable[Sequence[str]]) -> str:
    """For lines from `beside_release`."""
    return table(["Work", "Release", "This build", "Fraction", "At most", "Holds"], lines)


def multiples_table(
    results: Mapping[str, Samples],
    files: Sequence[Contender],
    show: Callable[[float], str],
    title: str = "Work",
) -> str:
    """The first file's cost, and each tracked one's as a multiple of its baseline."""
    baselines = {file.baseline for file in files}
    tracked = [file for file in files if file.name not in baselines]
    lines = (
        [
            name,
            (show_bytes if name == SIZE else show)(median(samples[files[0].name])),
            *(
                f"{median(ratios(samples[each.name], samples[each.baseline])):.2f}"
                for each in tracked
            ),
        ]
        for name, samples in results.items()
    )
    return table([title, files[0].name, *(file.name for file in tracked)], lines)
