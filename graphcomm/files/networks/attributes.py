"""Which of an edge's attributes are its view and its weight."""

from pathlib import Path

from graphcomm.errors import InputError
from graphcomm.files import columns
from graphcomm.files.errors import naming
from graphcomm.files.options import ReadOptions
from graphcomm.files.rows import UNNAMED_VIEW


class EdgeAttributes:
    """Picks the view and the weight among attributes that may turn up at any point in the file."""

    def __init__(self, path: Path, options: ReadOptions) -> None:
        self._path, self._options = path, options
        self._seen: dict[str, None] = {}
        self._chosen: dict[str, str] = {}

    def view_and_weight(self, values: dict[str, str]) -> tuple[str, str | None]:
        if not values.keys() <= self._seen.keys():
            self._seen.update(dict.fromkeys(values))
            self._choose(final=False)
        view, weight = (values.get(self._chosen.get(role, ""), "").strip() for role in ("view", "weight"))
        return view or UNNAMED_VIEW, weight or None

    def notes(self) -> tuple[str, ...]:
        self._choose(final=True)
        return columns.describe(self._path, self._chosen, self._seen, "edge attribute")

    def _choose(self, *, final: bool) -> None:
        names = list(self._seen)
        for role in ("view", "weight"):
            wanted = getattr(self._options, role)
            with naming(self._path):
                if wanted and not final and columns.position(names, wanted) is None:
                    continue
                found = columns.choose(names, role, self._options)
                if found is not None and self._chosen.setdefault(role, names[found]) != names[found]:
                    raise InputError(
                        f"the {role} could be {self._chosen[role]!r} or {names[found]!r}; use --{role}"
                    )
