"""A column is declared once, giving the DDL, the comments and the data dictionary."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    comment: str


@dataclass(frozen=True)
class Table:
    name: str
    comment: str
    columns: tuple[Column, ...]
    query: str = ""  # makes it a view

    def ddl(self) -> str:
        kind, name = "VIEW" if self.query else "TABLE", quoted(self.name)
        typed = ", ".join(f"{quoted(column.name)} {column.type}" for column in self.columns)
        names = ", ".join(quoted(column.name) for column in self.columns)
        body = f"({names}) AS {self.query}" if self.query else f"({typed})"
        return ";\n".join(
            [
                f"CREATE OR REPLACE {kind} {name} {body}",
                f"COMMENT ON {kind} {name} IS {literal(self.comment)}",
                *(
                    f"COMMENT ON COLUMN {name}.{quoted(column.name)} IS {literal(column.comment)}"
                    for column in self.columns
                ),
            ]
        )


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


RECORDING = Column("recording", "VARCHAR", "The recording's id")
ARTIST = Column("artist", "VARCHAR", "The singer, or 'unknown'")
RAGA = Column("raga", "VARCHAR", "The raga's name")
BANDISH = Column("bandish", "VARCHAR", "The stem of the composition's notation file")
LINE = Column("line", "INTEGER", "Line of the bandish, from 1")
POSITION = Column("position", "INTEGER", "The syllable's place in its line, from 1")
REPETITION = Column("repetition", "INTEGER", "Which singing of the line, from 1 in sung order")
SYLLABLE = Column("syllable", "VARCHAR", "The syllable as the notation spells it")
TIME = Column("time_s", "DOUBLE", "Seconds from the start of the audio file")
SOURCE = Column("source", "VARCHAR", "corrected, annotated or automatic")
CONFIDENCE = Column("confidence", "FLOAT", "From 0 to 1; 1 where a person gave the value")
