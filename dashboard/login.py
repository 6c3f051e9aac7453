"""A password, asked for whenever the server was started with one."""

import hmac
import os
import threading
import time

import streamlit as st

from orchestration.services import PASSWORD_VARIABLE

_PAUSE_S = 1.0
# One attempt at a time, so that many connections cannot guess any faster than one.
_attempt = threading.Lock()


def require_login() -> None:
    password = os.environ.get(PASSWORD_VARIABLE)
    if not password or st.session_state.get("logged_in"):
        return
    with st.form("login", width=400):
        given = st.text_input("Password", type="password")
        if st.form_submit_button("Log in"):
            with _attempt:
                if hmac.compare_digest(given.encode(), password.encode()):
                    st.session_state["logged_in"] = True
                    st.rerun()
                time.sleep(_PAUSE_S)
            st.error("That is not the password.")
    st.stop()
