"""What a report says, in order."""

from ..answer import caveats, findings
from ..views import Summary
from .document import Document
from .sections import background, costs, outcomes, scenarios

SECTIONS = (
    outcomes.results,
    outcomes.trade_offs,
    outcomes.differences,
    costs.timing,
    costs.scaling,
    outcomes.damage,
    scenarios.other_views,
    scenarios.mixed_composition,
    background.problems,
    background.protocol,
    background.methods,
    background.rerun,
)


def outline(summary: Summary) -> Document:
    """Only the sections that this run has something for."""
    sections = [section for write in SECTIONS if (section := write(summary))]
    return Document(summary.title, findings(summary), caveats(summary), sections, summary.trials)
