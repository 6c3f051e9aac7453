"""One sung line in, four parts out, after the paper "AI Harmonizer".

Pitches named `midi` are MIDI note numbers, fractional unless they are called whole.
"""
