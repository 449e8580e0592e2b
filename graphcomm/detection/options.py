"""The options of a detection. Python calls, flags and job files all pass through here."""

from collections.abc import Iterable, Mapping, Set
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StrictBool

from graphcomm.errors import InputError, unknown
from graphcomm.guards.validation import Count, not_a_flag, validated
from graphcomm.methods import METHODS


def _text_keys(value: Any) -> Any:
    return {str(key): each for key, each in value.items()} if hasattr(value, "items") else value


def _names(value: Any) -> Any:
    """Views are named by the text of their values, so ``range(2019, 2022)`` names three."""
    if isinstance(value, Set):
        raise ValueError("a set has no order; give a list")
    return value if isinstance(value, str) or not isinstance(value, Iterable) else tuple(map(str, value))


def _pairs(value: Any) -> Any:
    """Pairs from any iterable of them, an array, or a table of two columns."""
    if hasattr(value, "itertuples"):
        value = value.itertuples(index=False)
    if isinstance(value, str) or not isinstance(value, Iterable):
        return () if value is None else value
    return tuple(_plain(list(pair) if isinstance(pair, Set) else pair) for pair in value)


def _plain(value: Any) -> Any:
    """Without NumPy's types, and with tuples for lists, as which TOML and JSON give an id that is a tuple."""
    value = value.tolist() if hasattr(value, "tolist") else value
    return tuple(map(_plain, value)) if isinstance(value, list | tuple) else value


Resolution = Annotated[float, Field(gt=0, allow_inf_nan=False), BeforeValidator(not_a_flag)]
Weight = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Pairs = Annotated[tuple[tuple[Any, Any], ...], BeforeValidator(_pairs)]


class DetectOptions(BaseModel):
    """See `graphcomm.detect`. Keys beyond these are the method's own options."""

    model_config = ConfigDict(frozen=True, extra="allow")

    method: str = "comlsc"
    n_communities: Annotated[Count | dict[str, Count] | None, BeforeValidator(_text_keys)] = None
    resolution: Resolution | Literal["auto"] = "auto"
    view_weights: Annotated[Literal["auto", "equal"] | dict[str, Weight], BeforeValidator(_text_keys)] = (
        "auto"
    )
    min_size: Count = 1
    max_size: Count | None = None
    objective: Literal["modularity", "cpm"] = "modularity"
    steps: Annotated[StrictBool | str | tuple[str, ...] | None, BeforeValidator(_names)] = None
    must_link: Pairs = ()
    cannot_link: Pairs = ()
    warm_start: bool = True
    seed: Annotated[int, Field(ge=0)] = 0
    n_jobs: int = -1

    @classmethod
    def parse(cls, options: Mapping[str, Any]) -> Self:
        """Validate everything that can be validated without the graph."""
        parsed = validated(cls, options)
        parsed.parameters()
        if parsed.n_jobs == 0:
            raise InputError("n_jobs: 0 threads can do no work; give a number, or -1 for all cores")
        method = METHODS[parsed.method]
        if parsed.resolution != "auto" and not method.takes_resolution:
            raise InputError(f"method {parsed.method!r} has no resolution; give n_communities instead")
        if isinstance(parsed.n_communities, dict) and not method.partitions_views:
            raise InputError("n_communities: only method 'comlsc' takes a count per view; give one number")
        if isinstance(parsed.n_communities, int) and parsed.resolution != "auto":
            raise InputError("n_communities and resolution both set how fine the partition is; give one")
        if parsed.max_size and parsed.min_size > parsed.max_size:
            raise InputError(f"min_size={parsed.min_size} is above max_size={parsed.max_size}; lower it")
        if isinstance(parsed.n_communities, int) and parsed.max_size:
            raise InputError("n_communities and max_size both set how fine the partition is; give one")
        if parsed.objective == "cpm" and not method.is_consensus:
            raise InputError(f"method {parsed.method!r} has no objective; 'cpm' needs 'comlsc' or 'leiden'")
        if parsed.objective == "cpm" and parsed.n_communities is not None:
            raise InputError("objective 'cpm' sets a density and not a count; drop n_communities")
        if parsed.steps and not method.partitions_views:
            raise InputError(f"method {parsed.method!r} has no partition per view; steps need 'comlsc'")
        if parsed.steps and (parsed.objective == "cpm" or isinstance(parsed.n_communities, dict)):
            raise InputError(
                "steps share their communities, so take neither 'cpm' nor a count per view; drop it"
            )
        return parsed

    def parameters(self) -> BaseModel:
        """The method's own options."""
        if self.method not in METHODS:
            raise unknown("method", self.method, METHODS)
        model = METHODS[self.method].options
        for key in self.model_extra or {}:
            if key not in model.model_fields:
                known = [*type(self).model_fields, *model.model_fields]
                raise InputError(f"method {self.method!r}: {unknown('option', key, known)}")
        return validated(model, self.model_extra or {})

    def settings(self) -> dict[str, Any]:
        """Every option that bears on the result, defaults included, as plain JSON values."""
        common = self.model_dump(mode="json", exclude={"n_jobs", *(self.model_extra or {})}, fallback=repr)
        return common | self.parameters().model_dump(mode="json")
