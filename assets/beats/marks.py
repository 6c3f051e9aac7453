"""Which matra each of a user's beat marks stands on."""

import re
from collections.abc import Sequence
from itertools import pairwise

from assets.annotations.marks import Mark, MarkError
from assets.notation.tala import Tala

_SAM = {"x", "×", "+", "s", "sam", "sama", "सम"}
_KHALI = {"o", "0", "०", "khali", "खाली"}
_UNLABELLED = {"", "new point"}  # the second is Sonic Visualiser's default
_COUNT = re.compile(r"(?:\d{1,6}[.,:])?(\d{1,6})")  # 7, or cycle and matra as in 2.7


def matra_label(signs: dict[int, str], matra: int) -> str:
    """A label that `marked_matras` reads back as this matra."""
    return signs[matra] if signs.get(matra) in ("x", "o") else str(matra)


def is_labelled(marks: Sequence[Mark], tala: Tala) -> bool:
    """False also for a running count, such as 1, 2, 3 … on successive sams."""
    labels = [mark.label.casefold() for mark in marks]
    if all(label.isdecimal() and len(label) < 7 for label in labels):
        counts = [int(label) for label in labels]
        running = all(b == a + 1 for a, b in pairwise(counts))
        whole_cycle = counts[0] == 1 and counts[-1] == tala.matras
        return not running or whole_cycle or (counts[0] > 1 and counts[-1] <= tala.matras)
    return not set(labels) <= _UNLABELLED


def marked_matras(marks: Sequence[Mark], tala: Tala, beat_marks: str) -> list[tuple[Mark, int]]:
    """Each usable mark with its matra. Unlabelled marks start on sam."""
    if not is_labelled(marks, tala):
        every = {"vibhag": tala.vibhag_starts, "matra": range(1, tala.matras + 1)}
        cycle = every.get(beat_marks, [1])
        return [(mark, cycle[index % len(cycle)]) for index, mark in enumerate(marks)]

    labels = [mark.label.casefold() for mark in marks]
    counts = [int(found[1]) for label in labels if (found := _COUNT.fullmatch(label))]
    by_vibhag = max(counts, default=0) <= len(tala.vibhags) and beat_marks != "matra"
    signed = bool(set(labels) & (_SAM | _KHALI))
    claps = [matra for matra in tala.vibhag_starts[1:] if matra not in tala.khalis]
    choices: list[Sequence[int]] = []
    for mark, label in zip(marks, labels, strict=True):
        count = int(found[1]) if (found := _COUNT.fullmatch(label)) else 0
        if label in _SAM:
            choices.append([1])
        elif label in _KHALI and tala.khalis:
            choices.append(tala.khalis)
        elif label in _UNLABELLED and signed:
            choices.append(claps if beat_marks == "vibhag" else range(1, tala.matras + 1))
        elif count and by_vibhag and signed and claps:
            choices.append(claps)
        elif count and by_vibhag and max(counts) == len(tala.vibhags):
            choices.append([tala.vibhag_starts[count - 1]])
        elif 1 <= count <= tala.matras:
            choices.append([count])
        else:
            raise MarkError(
                mark,
                f"the beat mark {mark.label!r} means nothing in {tala.name}. "
                f"Write x for sam, o for khali, or a matra from 1 to {tala.matras}",
            )
    return _in_tala_order(list(zip(marks, choices, strict=True)), tala)


def _in_tala_order(marks: list[tuple[Mark, Sequence[int]]], tala: Tala) -> list[tuple[Mark, int]]:
    """Count on from the first certain mark, and back from it."""
    if len(tala.khalis) > 1 and _skips_a_khali(marks, tala):
        marks = [(mark, choices) for mark, choices in marks if choices != tala.khalis]
    first = next((index for index, (_, choices) in enumerate(marks) if len(choices) == 1), 0)
    matras = [marks[first][1][0]]
    for _, choices in marks[first + 1 :]:
        matras.append(min(choices, key=lambda matra: (matra - matras[-1] - 1) % tala.matras))
    for _, choices in reversed(marks[:first]):
        matras.insert(0, min(choices, key=lambda matra: (matras[0] - matra - 1) % tala.matras))
    return [(mark, matra) for (mark, _), matra in zip(marks, matras, strict=True)]


def _skips_a_khali(marks: list[tuple[Mark, Sequence[int]]], tala: Tala) -> bool:
    """With one `o` between sams in ektaal, there is no telling which khali it is."""
    signs = "".join("o" if choices == tala.khalis else "x" for _, choices in marks)
    return any(len(run) % len(tala.khalis) for run in re.findall("(?<=x)o+(?=x)", signs))
