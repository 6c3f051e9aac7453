"""Widgets whose choice stays in the address, and follows the user from page to page.

Streamlit's own binding to the address forgets a bookmarked value on the next page.
"""

from collections.abc import Sequence
from typing import Any

import streamlit as st


def choose(label: str, options: Sequence[Any], key: str, index: int | None = 0, **more: Any) -> Any:
    default = None if index is None else options[index]
    chosen = [option for option in _recalled(key, options)[:1] if option != default]
    more |= _restored(key, chosen[0] if chosen else default, chosen)
    return st.selectbox(label, options, None if index is None else 0, **more)


def choose_many(label: str, options: Sequence[str], key: str) -> list[str]:
    chosen = _recalled(key, options)
    return st.multiselect(label, options, placeholder="All", **_restored(key, chosen, chosen))


def switch(label: str, key: str, **more: Any) -> bool:
    chosen = _recalled(key, [True])
    return st.toggle(label, **more, **_restored(key, bool(chosen), chosen))


def remember(key: str, value: object) -> None:
    values = value if isinstance(value, list) else [] if value is None else [value]
    st.session_state[f"choice {key}"] = [str(one) for one in values]
    st.query_params.pop(key, None)


def _recalled(key: str, options: Sequence[Any]) -> list[Any]:
    """Those of the remembered values that are on offer."""
    if addressed := st.query_params.get_all(key):
        st.session_state[f"choice {key}"] = addressed
    by_text = {str(option): option for option in options}
    texts = dict.fromkeys(st.session_state.get(f"choice {key}", []))
    return [by_text[text] for text in texts if text in by_text]


def _restored(key: str, value: object, addressed: list[Any]) -> dict[str, Any]:
    """Set the widget and the address, and give the widget's arguments."""
    st.session_state[key] = value
    texts = [str(one) for one in addressed]
    if not texts:
        st.query_params.pop(key, None)
    elif texts != st.query_params.get_all(key):
        st.query_params[key] = texts
    return {"key": key, "on_change": lambda: remember(key, st.session_state[key])}
