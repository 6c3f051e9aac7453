"""Users' text, made safe to show."""

import re


def plain(text: object) -> str:
    """For anything that Streamlit reads as Markdown: labels, captions, messages and tooltips."""
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(str(text).split()))
    # Links and emoji are found after unescaping, so an invisible joiner breaks them up.
    return re.sub(r"(://|\\:(?=\S)|\\@|www(?=\\\.))", "\\1\u2060", escaped)


def sentence(message: str) -> str:
    starts_with_a_word = re.match(r"[a-z]+\s", message)
    return (message[0].upper() + message[1:] if starts_with_a_word else message).rstrip(".") + "."
