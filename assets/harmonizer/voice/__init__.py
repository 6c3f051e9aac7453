"""Voices trained on one singer, to sing the added parts."""
