"""How a column writes its dates."""

import datetime
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

ZONE = re.compile(r"(Z|[+-]\d\d:?\d\d)$")
UNPADDED = ("", "d", "dm", "HI", "dHI", "dmHI")


@dataclass(frozen=True)
class DateStyle:
    """A way to write dates.

    Attributes:
        unpadded: The `strftime` codes that get no leading zero.
        fraction: The digits that follow the seconds.
        zone: The offset from UTC, as it is written.
    """

    format: str = "%Y-%m-%d"
    unpadded: str = ""
    fraction: int = 6
    zone: str = "Z"
    upper: bool = False

    def write(self, moment: datetime.datetime) -> str:
        if "%z" in self.format:
            moment += datetime.datetime.strptime(self.zone, "%z").utcoffset() or datetime.timedelta()
        pattern = self.format.replace("%z", self.zone).replace("%f", f"{moment:%f}"[: self.fraction])
        for code in self.unpadded:
            pattern = pattern.replace(f"%{code}", str(int(moment.strftime(f"%{code}"))))
        return moment.strftime(pattern).upper() if self.upper else moment.strftime(pattern)

    def alternatives(self, cells: Sequence[str], values: Sequence[datetime.datetime]) -> Iterator["DateStyle"]:
        zones = Counter(found[0] for cell in cells if "%z" in self.format and (found := ZONE.search(cell)))
        zone = max(zones, key=zones.__getitem__, default=self.zone)
        fractions = (6, 3) if "%f" in self.format else (6,)
        for unpadded, fraction, upper in product(UNPADDED, fractions, (False, True)):
            yield DateStyle(self.format, unpadded, fraction, zone, upper)
