"""A finished job as the start of another. Its lead stem is the singer's untouched recording."""

from pathlib import Path

from assets.harmonizer.midi import write_midi
from assets.harmonizer.options import Options
from assets.harmonizer.parts import PARTS, Part
from assets.harmonizer.record import MIDI, NOTES, STEMS, read_record
from assets.harmonizer.score import read_score, write_score


def same_singer(job: Path) -> Options:
    """The job's options, reading only its own files, since an upload is not kept."""
    record = read_record(job)
    assert record.lead
    own = {"audio": str(job / STEMS[record.lead]), "name": record.source, "part": record.lead}
    raga = {"raga": record.raga or "", "tonic": str(record.tonic_hz or "")}
    cleared = {"recording": "", "melody": "", "notes": "", "start_s": 0.0, "end_s": 0.0}
    return record.options.model_copy(update=own | raga | cleared)


def with_note_moved(job: Path, part: Part, note: int, semitones: int, scratch: Path) -> Options:
    """Options that render the job again with one note changed, and no other.

    The singer is never shifted, so moving a note of the lead corrects the melody that was
    heard, and the harmony is searched for again.
    """
    options, score = same_singer(job), read_score(job / NOTES)
    score.midi[note, PARTS.index(part)] += semitones
    if part == PARTS[score.lead]:
        write_midi(scratch / MIDI, score, [part])
        return options.model_copy(update={"melody": str(scratch / MIDI)})
    write_score(scratch / NOTES, score)
    return options.model_copy(update={"notes": str(scratch / NOTES)})
