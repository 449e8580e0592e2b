"""Users' names, made fit for a label or a table cell. Escaping is the template engine's job."""

NAME_LENGTH = 48


def shorten(value: object, length: int = NAME_LENGTH) -> str:
    """`value` as one line of at most `length` printable characters."""
    text = str(value)
    if len(text) > length:
        # Long ids, such as URLs, often differ only at the end.
        tail = length // 3
        text = f"{text[: length - tail - 1]}…{text[-tail:]}"
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)
