"""The options of a detection. Python calls, flags and job files all pass through here."""

from collections.abc import Iterable, Mapping, Set
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from graphcomm.errors import InputError, unknown
from graphcomm.methods import METHODS, load_method

Model = TypeVar("Model", bound=BaseModel)


def _not_a_flag(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("Input should be a number")
    return value


def _text_keys(value: Any) -> Any:
    return {str(key): each for key, each in value.items()} if hasattr(value, "items") else value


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


Count = Annotated[int, Field(ge=1), BeforeValidator(_not_a_flag)]
Resolution = Annotated[float, Field(gt=0, allow_inf_nan=False), BeforeValidator(_not_a_flag)]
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
        if isinstance(parsed.n_communities, dict) and parsed.method != "comlsc":
            raise InputError("n_communities: only method 'comlsc' takes a count per view; give one number")
        if isinstance(parsed.n_communities, int) and parsed.resolution != "auto":
            raise InputError("n_communities and resolution both set how fine the partition is; give one")
        return parsed

    def parameters(self) -> BaseModel:
        """The method's own options."""
        if self.method not in METHODS:
            raise unknown("method", self.method, METHODS)
        model = load_method(self.method).Parameters
        for key in self.model_extra or {}:
            if key not in model.model_fields:
                known = [*type(self).model_fields, *model.model_fields]
                raise InputError(f"method {self.method!r}: {unknown('option', key, known)}")
        return validated(model, self.model_extra or {})

    def settings(self) -> dict[str, Any]:
        """Every option that bears on the result, defaults included, as plain JSON values."""
        common = self.model_dump(mode="json", exclude={"n_jobs", *(self.model_extra or {})}, fallback=repr)
        return common | self.parameters().model_dump(mode="json")


def validated(model: type[Model], values: Mapping[str, Any]) -> Model:
    """`values` as a `model`, or an `InputError` that names the first key at fault."""
    try:
        return model.model_validate(dict(values))
    except ValidationError as error:
        faults = error.errors(include_url=False)
    # A union reports once per alternative. The one that got furthest is the one that was meant.
    about_first_key = [fault for fault in faults if fault["loc"][:1] == faults[0]["loc"][:1]]
    depth = max(len(fault["loc"]) for fault in about_first_key)
    meant = [fault for fault in about_first_key if len(fault["loc"]) == depth]
    key, given = _key_of(meant[0]["loc"], values), meant[0]["input"]
    if meant[0]["type"] == "missing":
        raise InputError(f"{key}.{meant[0]['loc'][-1]} is missing".lstrip("."))
    if meant[0]["type"] == "extra_forbidden":
        raise (
            unknown("key", key, model.model_fields) if depth == 1 else InputError(f"there is no key {key!r}")
        )
    reasons = dict.fromkeys(fault["msg"].removeprefix("Value error, ") for fault in meant)
    reason = ", or ".join(reasons).replace(", or Input should be", ", or").replace("Input should", "should")
    shown = f" (got {given!r})" if isinstance(given, str | int | float) else ""
    raise InputError(f"{key}: {reason}{shown}".removeprefix(": "))


def _key_of(location: tuple[int | str, ...], values: Any) -> str:
    """A location as the user wrote it, such as ``views[0].type``, without pydantic's union tags."""
    key = ""
    for step in location:
        if isinstance(values, Mapping) and step in values:
            key, values = f"{key}.{step}", values[step]
        elif isinstance(values, list | tuple) and isinstance(step, int) and step < len(values):
            key, values = f"{key}[{step}]", values[step]
    return key.lstrip(".")
