"""Text from the system, made safe to show and to store."""


def readable(text: str) -> str:
    r"""Python keeps a file name's bytes that are not UTF-8 as surrogates. These become \xe9."""
    try:
        return text.encode(errors="surrogateescape").decode(errors="backslashreplace")
    except UnicodeEncodeError:  # half of a UTF-16 pair, which Windows allows in a name
        return text.encode(errors="backslashreplace").decode()
