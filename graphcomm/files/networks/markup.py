"""XML as a stream of elements, in bounded memory. Nothing that a document refers to is ever opened."""

from collections.abc import Iterator, Sequence
from html.entities import name2codepoint
from pathlib import Path
from typing import IO, Any

from lxml import etree

from graphcomm.errors import InputError
from graphcomm.files.streams import open_bytes

Element = Any  # lxml ships no types
MAX_HELD = 128 << 20  # bytes of memory for what has been parsed and not discarded


class _CharacterEntities(etree.Resolver):
    """Stands in for any DTD with HTML's named characters, which include all of those in ``dblp.dtd``."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def resolve(self, url: str | None, public_id: str | None, context: object) -> object:
        if not (url or "").lower().endswith(".dtd"):
            raise InputError(f"{self._path} includes {url!r}; external entities are not read, so inline it")
        names = name2codepoint.keys() - {"amp", "gt", "lt", "quot"}
        return self.resolve_string("".join(f'<!ENTITY {n} "&#{name2codepoint[n]};">' for n in names), context)


class _Bounded:
    """Hands a stream to the parser, and refuses once elements that nobody reads have piled up."""

    def __init__(self, path: Path, stream: IO[bytes]) -> None:
        self._path, self._stream, self._held = path, stream, 0
        self.root: Element = None

    def read(self, size: int) -> bytes:
        if self._held > 2 * MAX_HELD:
            self._held = self._held if self.root is None else _memory(etree.tostring(self.root))
            if self._held > MAX_HELD:
                raise InputError(
                    f"{self._path} has more than {MAX_HELD >> 20} MiB of XML in memory that is no node, "
                    "edge or record, which is the limit; remove those elements"
                )
        self._held += _memory(data := self._stream.read(size))
        return data


def _memory(xml: bytes) -> int:
    """About what libxml2 takes for this text, its elements and their attributes."""
    return len(xml) + 200 * (xml.count(b"<") + xml.count(b"=") + xml.count(b"&"))


def elements(path: Path, tags: Sequence[str] | None, event: str = "end") -> Iterator[Element]:
    """Each element with one of `tags`, in any namespace. Call `discard` on those that are done with.

    libxml2 refuses entities that expand to over five times the input, and nesting deeper than 256.
    """
    with open_bytes(path) as stream:
        parser = etree.iterparse(
            bounded := _Bounded(path, stream),
            events=(event,),
            tag=tags and [f"{{*}}{tag}" for tag in tags],
            load_dtd=True,
            resolve_entities=True,
            no_network=True,
            remove_comments=True,
            remove_pis=True,
        )
        parser.resolvers.add(_CharacterEntities(path))
        try:
            for _, element in parser:
                if bounded.root is None:
                    bounded.root = element.getroottree()
                yield element
        except etree.XMLSyntaxError as error:
            raise _malformed(path, error, parser.error_log) from None


def _malformed(path: Path, error: Any, log: Any) -> InputError:
    first = next(iter(log.filter_from_errors()), None)
    line, cause = (first.line, first.message) if first else (error.lineno, error.msg)
    if "Extra content" in cause:
        cause = "it has no root element; put all its records inside one, such as <dblp> ... </dblp>"
    elif "not defined" in cause and "Entity" in cause:
        cause += '; DBLP files start with <!DOCTYPE dblp SYSTEM "dblp.dtd"> and the root element <dblp>'
    return InputError(f"{path}, line {line or 1}: this is not well-formed XML: {cause}")


def root_name(path: Path) -> str:
    """The tag of the document's first element."""
    return name_of(next(elements(path, None, "start")))


def name_of(element: Element) -> str:
    """The tag without its namespace."""
    return element.tag.rpartition("}")[2]


def discard(element: Element) -> None:
    """Free an element and the siblings before it."""
    element.clear()
    parent = element.getparent()
    while parent is not None and element.getprevious() is not None:
        del parent[0]
