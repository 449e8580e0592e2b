"""The report's colours. A community has the same colour in every picture and table."""

INK = "#1d2733"
MUTED = "#667385"
FAINT = "#d5dbe3"
ACCENT = "#3d6fb6"

COLOURS = (
    *("#4c7fc4", "#ee9b3a", "#45a889", "#de6660", "#9677c4", "#58b4d1"),
    *("#d9b740", "#de85b4", "#84ad4c", "#b08463", "#6f79d6", "#7f93a3"),
)


def colour(rank: int) -> str:
    """The colour of the community with this rank by size."""
    return COLOURS[rank % len(COLOURS)]
