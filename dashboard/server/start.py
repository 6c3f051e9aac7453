"""What Streamlit runs. Beside a pages/ folder it would serve pages directly, past the login."""

from dashboard.app import main

main()
