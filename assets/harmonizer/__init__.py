"""One sung line in, four parts out, after "AI Harmonizer" (Blanchard and others, 2025).

Pitches named `midi` are MIDI note numbers, fractional unless they are called whole.
"""
