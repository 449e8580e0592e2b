"""How to read a file, where the file does not say."""

from collections.abc import Container
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PrivateAttr, field_validator

from graphcomm.inputs.periods import checked_every

_DELIMITERS = {"tab": "\t", "\\t": "\t", "space": " "}


class ReadOptions(BaseModel):
    """The keywords of :func:`graphcomm.read`, which describes them."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    format: str | None = None
    source: str | None = None
    target: str | None = None
    node: str | None = None
    group: str | None = None
    members: str | None = None
    separator: str | None = Field(default=None, min_length=1)
    view: str | None = None
    weight: str | None = None
    time: str | None = None
    every: Annotated[float | str | None, BeforeValidator(checked_every)] = None
    header: bool | None = None
    delimiter: str | None = None
    decimal: Literal[".", ","] | None = None
    encoding: str | None = None
    sheet: list[str] | None = None
    venues: list[str] | None = None
    years: Any = None
    max_group_size: int | None = None
    _among_others: bool = PrivateAttr(False)

    @property
    def ids(self) -> dict[str, str]:
        """The columns of ids that were asked for, by role."""
        return {role: name for role in ("source", "target", "node", "group") if (name := getattr(self, role))}

    @property
    def is_timed(self) -> bool:
        """Whether the views are to be steps of time."""
        return bool(self.time or self.every)

    @property
    def roles(self) -> tuple[str, ...]:
        """What is read besides the ids."""
        return ("view", "weight", "time") if self.is_timed else ("view", "weight")

    @property
    def among_others(self) -> bool:
        """Whether other tables are read too, so that this one may just list their nodes."""
        return self._among_others

    def for_part(self, sheet: str | None, among_others: bool) -> "ReadOptions":
        options = self.model_copy(update={"sheet": sheet and [sheet]})
        options._among_others = among_others
        return options

    @field_validator("sheet", "venues", mode="before")
    @classmethod
    def _one_or_several(cls, value: Any) -> Any:
        return [value] if isinstance(value, str) else value

    @field_validator("delimiter")
    @classmethod
    def _one_character(cls, value: str | None) -> str | None:
        value = value and _DELIMITERS.get(value, value)
        if value is not None and (len(value) != 1 or not value.isascii() or value in '"\r\n\0'):
            raise ValueError("must be one ASCII character, 'tab' or 'space'")
        return value

    @field_validator("years")
    @classmethod
    def _some_years(cls, value: Any) -> Any:
        if isinstance(value, str) or not isinstance(value, Container | int | None):
            raise ValueError("must be a year or several, such as range(2000, 2010)")
        return [value] if isinstance(value, int) else value
