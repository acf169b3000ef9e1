"""The roles of a table's columns."""

from wsui.errors import InputError, Question, listed
from wsui.io.options import ROLES
from wsui.io.reading import Reading
from wsui.io.table import Column, Table

_ROLES_IN = {
    "gold": {"id", "gold", "truth", "origin", "split", "ignore"},
    "features": {"id", "feature", "text", "ignore"},
    "bags": {"id", "bag", "ignore"},
    "proportions": {"bag", "proportion", "ignore"},
}


class Roles:
    """The roles of one table's columns, while they are being handed out."""

    def __init__(self, table: Table, part: str, reading: Reading) -> None:
        self.table = table
        self.of: dict[str, str] = {}
        given = reading.options.roles
        for name in table.columns:
            if f"{table.file}:{name}" in given:
                self.of[name] = given[f"{table.file}:{name}"]
            elif name in given and given[name] in _ROLES_IN.get(part, ROLES):
                self.of[name] = given[name]
        self.chosen = frozenset(self.of)

    @property
    def free(self) -> list[str]:
        return [name for name in self.table.columns if name not in self.of]

    def having(self, role: str) -> list[Column]:
        return [column for name, column in self.table.columns.items() if self.of.get(name) == role]

    def one(self, role: str) -> Column | None:
        """The column with a role that only one may have."""
        columns = self.having(role)
        if len(columns) > 1:
            names = listed(column.name for column in columns)
            raise InputError(f"Only one column of {self.table.file!r} can have the role {role!r}, but {names} do.")
        return columns[0] if columns else None

    def give(self, role: str, candidates: list[str]) -> None:
        """Give a role to the first candidate, unless a column has it."""
        if candidates and role not in self.of.values():
            self.of[candidates[0]] = role

    def give_all(self, role: str, names: list[str]) -> None:
        self.of.update(dict.fromkeys(names, role))

    def settle(self, role: str, candidates: list[str], what: str) -> None:
        """Give a role that the table needs to the only candidate, and ask where there are several."""
        if role in self.of.values():
            return
        file = self.table.file
        if len(candidates) != 1:
            choices = {name: {f"{file}:{name}": role} for name in (candidates or self.free)[:30]}
            raise InputError(
                f"It is not clear which column of {file!r} holds {what}: {listed(candidates or self.table.columns)}. "
                f"Set roles to give one the role {role!r}.",
                Question(f"Which column of {file!r} holds {what}?", "roles", choices) if choices else None,
            )
        self.of[candidates[0]] = role
