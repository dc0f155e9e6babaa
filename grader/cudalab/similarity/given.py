"""The code that every student was handed."""

from collections.abc import Mapping

from cudalab.base.paths import COMMON_INCLUDE
from cudalab.curriculum.labs import Lab
from cudalab.curriculum.regions import blank
from cudalab.similarity import statements


class Given:
    """A statement counts as given if it has the shape of one in the skeleton or in the course's headers."""

    def __init__(self, lab: Lab) -> None:
        skeleton = statements.read({lab.file: blank(lab)})
        self._borrowed = skeleton.borrowed
        headers = [*COMMON_INCLUDE.rglob("*.*"), *lab.folder.glob("*.cuh"), *lab.folder.glob("*.h*")]
        readings = [skeleton, *(self.read({header.name: header.read_bytes()}) for header in headers)]
        self._shapes = {statement.traits[0] for reading in readings for statement in reading.statements}
        self.wordings = {statement.wording for statement in skeleton.statements}

    def read(self, files: Mapping[str, bytes]) -> statements.Reading:
        """The skeleton keeps its shapes in these files, even where they define a name that it takes from a header."""
        return statements.read(files, self._borrowed)

    def __contains__(self, statement: statements.Statement) -> bool:
        return statement.traits[0] in self._shapes
