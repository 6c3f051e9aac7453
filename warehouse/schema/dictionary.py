"""The data dictionary: `python -m warehouse.schema.dictionary > docs/tables.md`."""

from warehouse.schema import TABLES


def markdown() -> str:
    lines = ["# Tables", "", "<!-- Written by python -m warehouse.schema.dictionary -->"]
    for table in TABLES:
        kind = " (view)" if table.query else ""
        lines += ["", f"## {table.name}{kind}", "", f"{table.comment}."]
        first = next(other for other in TABLES if other.columns == table.columns)
        if first is table:
            lines += ["", "| Column | Type | Meaning |", "|---|---|---|"]
            lines += [f"| `{c.name}` | {c.type} | {c.comment} |" for c in table.columns]
    return "\n".join(lines)


if __name__ == "__main__":
    print(markdown())
