"""A job: what to read, how to detect, and what to write. Job files, flags and `enrich` share its keys."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from graphcomm.data.properties import PropertyNames, protect_inputs
from graphcomm.detection.options import DetectOptions
from graphcomm.errors import InputError, unknown
from graphcomm.guards.validation import validated
from graphcomm.methods import METHODS
from graphcomm.neo4j.selection import Name, Selection
from graphcomm.neo4j.write.run import WriteOptions

FORMAT_VERSION = 1
MAX_FILE_BYTES = 16 * 2**20

# A property in Cypher: n.name, n.`any name`, (n {name: 1}) or n['any name'].
_NAME = r"(?:(\w+)|`((?:[^`]|``)+)`)"
_PROPERTY = re.compile(rf"""\.\s*{_NAME}|[{{,]\s*{_NAME}\s*:|\[\s*['"]([^'"]+)['"]\s*\]""")


@dataclass(frozen=True)
class Job:
    selection: Selection
    detection: DetectOptions
    writing: WriteOptions
    report: Path | None

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> "Job":
        """Check all that can be checked without the server. An error names the key at fault."""
        _refuse_unknown_keys(values)
        ours = {*Selection.model_fields, *WriteOptions.model_fields, *_Output.model_fields}
        job = cls(
            _part(Selection, values),
            DetectOptions.parse({key: value for key, value in values.items() if key not in ours}),
            _part(WriteOptions, values),
            _part(_Output, values).report,
        )
        protect_inputs(
            PropertyNames(job.writing.property).written(
                [], job.writing.write_scores, job.writing.write_levels, job.writing.write_overlap
            ),
            job.inputs,
        )
        return job

    @property
    def inputs(self) -> set[str]:
        """The properties that the job reads, those named in its own Cypher included."""
        views = self.selection.views or []
        texts = [self.selection.where, self.writing.text, *(view.where for view in views)]
        texts += [getattr(view, "cypher", None) for view in views]
        named = {
            "".join(found).replace("``", "`") for text in texts for found in _PROPERTY.findall(text or "")
        }
        return self.selection.input_properties | named


class _Output(BaseModel):
    report: Path | None = None


class _Server(BaseModel):
    uri: Name | None = None
    username: Name | None = None
    password_file: Name | None = None
    database: Name | None = None


def read_job_file(path: Path | None, flags: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The keys of a job file for `Job.parse`, and where the server is: as `flags` say, or else the file."""
    values = _toml(path) if path else {}
    server = {key: flags.get(key) or value for key, value in _part(_Server, values)}
    return {key: value for key, value in values.items() if key not in server}, server


def _toml(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
        if len(content) > MAX_FILE_BYTES:
            raise InputError(f"it is larger than {MAX_FILE_BYTES >> 20} MiB")
        values = tomllib.loads(content.decode("utf-8-sig"))
    except OSError as error:
        raise InputError(f"cannot read the job file {path}: {error.strerror}") from None
    except UnicodeError:
        raise InputError(f"{path} is not UTF-8 text; a job file is TOML, saved as UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not a TOML job file: {error}") from None

    version = values.pop("format_version", FORMAT_VERSION)
    if type(version) is not int or not 1 <= version <= FORMAT_VERSION:
        raise InputError(
            f"{path} has format_version {version!r}, and this graphcomm reads 1 to {FORMAT_VERSION}; "
            "upgrade it, or mend the key"
        )
    # A scheduler's working folder is anyone's guess, so paths start from the file's own.
    for key in ("report", "password_file"):
        if isinstance(values.get(key), str):
            values[key] = str(path.parent / Path(values[key]).expanduser())
    return values


def _part(model: Any, values: Mapping[str, Any]) -> Any:
    return validated(model, {key: value for key, value in values.items() if key in model.model_fields})


def _refuse_unknown_keys(values: Mapping[str, Any]) -> None:
    if "password" in values:
        raise InputError("password: a job holds no password; set NEO4J_PASSWORD, or name a password_file")
    method = values.get("method", DetectOptions().method)
    if not isinstance(method, str) or method not in METHODS:
        return  # `DetectOptions` has the message for that.
    models = (Selection, WriteOptions, _Output, DetectOptions, METHODS[method].options)
    known = dict.fromkeys(key for model in models for key in model.model_fields)
    for key in values:
        if key not in known:
            raise unknown("key", key, known)
