"""What to read from Neo4j: which nodes, and which views of them. Job files hold the same dictionaries."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    Tag,
    field_validator,
    model_validator,
)

ELEMENT_ID = "elementId()"
"""As ``key``: identify nodes by Neo4j's element id, which a later node can inherit from a deleted one."""

EVERY = "*"
"""As a ``type``: relationships of any type."""

COMMUNITY, LINK = "GraphcommCommunity", "IN_COMMUNITY"
"""The label that every community node has beside the job's own, and the type that leads into one."""

GroupSize = Annotated[int, Field(ge=2)]
Name = Annotated[str, Field(min_length=1)]
Labels = Name | Annotated[list[Name], Field(min_length=1)]
Parameters = Annotated[dict[str, Any], BeforeValidator(lambda given: {} if given is None else given)]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class _ViewSpec(_Strict):
    name: Name | None = None
    only: Annotated[list[Any], Field(min_length=1)] | None = None
    where: Name | None = None
    parameters: Parameters = Field(default_factory=dict)

    @property
    def is_split(self) -> bool:
        return bool(getattr(self, "split_by", None) or getattr(self, "time", None))

    @model_validator(mode="after")
    def _only_needs_a_split(self) -> "_ViewSpec":
        if self.only is not None and not self.is_split:
            raise ValueError("`only` lists the values of `split_by` to keep, and this view has no `split_by`")
        return self


class _TimedSpec(_ViewSpec):
    """``time`` names what ``split_by`` might, and makes a view for each step of the length ``every``."""

    every: float | str | None = None

    @field_validator("every", mode="before")
    @classmethod
    def _is_a_length(cls, every: Any) -> Any:
        from graphcomm.inputs.periods import checked_every

        return checked_every(every)

    @model_validator(mode="after")
    def _steps_need_a_time(self) -> "_TimedSpec":
        time = getattr(self, "time", None)
        if time and getattr(self, "split_by", None):
            raise ValueError("`time` and `split_by` both split the view; give one, and narrow it by `where`")
        if self.every and not time:
            raise ValueError("`every` is the length of a step, and this view has no `time` to cut into steps")
        return self


class RelationshipView(_TimedSpec):
    """``(n)-[r:type]-(m)`` between selected nodes; ``split_by``, ``time`` and ``weight`` are of ``r``."""

    type: Name
    time: Name | None = None
    split_by: Name | None = None
    weight: Name | None = "weight"


class Neighbour(_Strict):
    """A node one step from the shared node: ``(via)-[:type]-(:label)``, known by its ``property``."""

    type: Name
    label: Name
    property: Name


class SharedNeighbourView(_TimedSpec):
    """Selected nodes that share a node: ``(n)-[r:type]-(via:via)``.

    ``split_by`` makes one view per value of a property of ``via``, or of its neighbour. ``group_by`` takes
    the same two forms, and makes all who share the value one group, each weighted by their number of ``via``
    nodes: authors by venue, weighted by papers. ``weight`` is a property of ``r``.
    """

    type: Name
    via: Name
    split_by: Name | Neighbour | None = None
    time: Name | Neighbour | None = None
    group_by: Name | Neighbour | None = None
    weight: Name | None = "weight"
    max_group_size: GroupSize | None = None


class SharedValueView(_ViewSpec):
    """Selected nodes that share the value of ``group_by``, a property of their own."""

    group_by: Name
    max_group_size: GroupSize | None = None


class FeatureView(_ViewSpec):
    """Nearest neighbours by a list of numbers that the selected nodes hold."""

    features: Name
    n_neighbours: Annotated[int, Field(ge=1)] | None = None
    metric: Literal["auto", "euclidean", "cosine"] = "auto"


class CypherView(_TimedSpec):
    """Rows of ``source, target`` or ``node, group``, as keys, and ``view`` and ``weight`` if wanted.

    ``time`` names a further column, which takes the place of ``view``.
    """

    cypher: Name
    time: Name | None = None
    max_group_size: GroupSize | None = None

    @property
    def is_split(self) -> bool:
        return True  # If the query returns a `view` column.


def _kind(view: Any) -> str | None:
    fields = view if isinstance(view, Mapping) else getattr(type(view), "model_fields", ())
    marks = {
        "cypher": "cypher view",
        "features": "feature view",
        "via": "via view",
        "type": "relationship view",
        "group_by": "value view",
    }
    return next((kind for mark, kind in marks.items() if mark in fields), None)


ViewSpec = Annotated[
    Annotated[RelationshipView, Tag("relationship view")]
    | Annotated[SharedNeighbourView, Tag("via view")]
    | Annotated[SharedValueView, Tag("value view")]
    | Annotated[FeatureView, Tag("feature view")]
    | Annotated[CypherView, Tag("cypher view")],
    Discriminator(
        _kind,
        custom_error_type="view",
        custom_error_message="a view is a relationship type, or has type, group_by, features or cypher",
    ),
    BeforeValidator(lambda view: {"type": view} if isinstance(view, str) else view),
]


def listed(label: str | list[str]) -> list[str]:
    return [label] if isinstance(label, str) else label


def named(label: str | list[str]) -> str:
    """Labels for a message, as Cypher has them."""
    return ":" + "|".join(listed(label))


def view_of_type(type: str) -> dict[str, Any]:
    """The view of one stored type, even of one that is called ``*``."""
    return {"type": type} | ({"name": type, "where": "type(r) = '*'"} if type == EVERY else {})


class Keyed(_Strict):
    """The nodes of one label or several, and the key of each."""

    label: Labels
    key: Name | dict[Name, Name] = "id"

    @model_validator(mode="after")
    def _each_label_has_one_key(self) -> "Keyed":
        if len(set(self.labels)) < len(self.labels):
            raise ValueError("label: lists a label twice")
        if isinstance(self.key, dict) and (not self.has_label_list or set(self.key) != set(self.labels)):
            raise ValueError(
                f"key: give one name or, where `label` is a list, one for each of its labels; "
                f"got keys for {list(self.key)} and the label {self.label!r}"
            )
        return self

    @property
    def has_label_list(self) -> bool:
        """Whether a node's id is ``(label, key)``."""
        return isinstance(self.label, list)

    @property
    def labels(self) -> list[str]:
        return listed(self.label)

    @property
    def key_by_label(self) -> dict[str, str]:
        """Each label's key, in the order of `labels`."""
        return {label: self.key[label] if isinstance(self.key, dict) else self.key for label in self.labels}


class Selection(Keyed):
    """The nodes ``(n:label)`` for which ``where`` holds, known by ``key``, and their views.

    With a list of labels, ``key`` is one name or one per label, and a node's id is ``(label, key)``, under
    the first listed label that it has. ``parameters`` serve every ``where`` and Cypher view, and
    ``max_group_size`` every view of groups that sets none. ``display`` is the property that names a node in
    reports; by default ``name`` or else ``title``.
    """

    views: Annotated[list[ViewSpec], Field(min_length=1)] | None = None
    where: Name | None = None
    parameters: Parameters = Field(default_factory=dict)
    display: Name | None = None
    max_group_size: GroupSize | None = None

    @field_validator("views", mode="before")
    @classmethod
    def _one_view_is_a_list(cls, views: Any) -> Any:
        return [views] if isinstance(views, str | Mapping) else views

    @property
    def input_properties(self) -> set[str]:
        """The properties that the selection names, which a run must never write."""
        names = [*self.key_by_label.values(), self.display]
        for view in self.views or ():
            names += [getattr(view, field, None) for field in ("features", "weight", "split_by", "group_by")]
            names += [] if isinstance(view, CypherView) else [getattr(view, "time", None)]
        return {name.property if isinstance(name, Neighbour) else name for name in names if name}
