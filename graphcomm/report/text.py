"""Users' names, made fit for a label or a table cell. Escaping is the template engine's job."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import zip_longest

NAME_LENGTH = 48


def shorten(value: object, length: int = NAME_LENGTH) -> str:
    """`value` as one line of at most `length` printable characters."""
    text = str(value)
    if len(text) > length:
        # Long ids, such as URLs, often differ only at the end.
        tail = length // 3
        text = f"{text[: length - tail - 1]}…{text[-tail:]}"
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def shorten_apart(values: Iterable[object], length: int = NAME_LENGTH) -> list[str]:
    """`shorten` each. Those that would then read alike show where they start to differ, or else a number."""
    texts = list(map(str, values))
    labels = {text: shorten(text, length) for text in texts if len(text) > length}
    head = length // 4
    for group in _alike(labels):
        start = next(at for at, pair in enumerate(zip_longest(group[0], group[-1])) if pair[0] != pair[1])
        start = max(start - length // 3, head)
        for text in group:
            rest, room = text[start:], length - head - 1
            labels[text] = shorten(
                f"{text[:head]}…{rest if len(rest) <= room else rest[: room - 1] + '…'}", length
            )
    for group in _alike(labels):
        for number, text in enumerate(group, 1):
            labels[text] = f"{labels[text][: length - len(str(number)) - 4]}… ({number})"
    return [labels.get(text) or shorten(text, length) for text in texts]


def _alike(labels: dict[str, str]) -> list[list[str]]:
    """The groups of texts that share a label, each sorted."""
    groups = defaultdict(list)
    for text, label in labels.items():
        groups[label].append(text)
    return [sorted(group) for group in groups.values() if len(group) > 1]
