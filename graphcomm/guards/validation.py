"""Options checked by pydantic, with errors that name the key as the user wrote it."""

from collections.abc import Mapping
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from graphcomm.errors import InputError, unknown

Model = TypeVar("Model", bound=BaseModel)


def not_a_flag(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("Input should be a number")
    return value


Count = Annotated[int, Field(ge=1), BeforeValidator(not_a_flag)]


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
