import math

import numpy as np
import pytest

from comparisons.columns import groups_of
from comparisons.data import with_outcomes
from comparisons.trials.scoring import score_decisions

from .helpers import loans


@pytest.mark.parametrize(
    ("outcome", "present", "absent"), [(1, "favorable", "unfavorable"), (0, "unfavorable", "favorable")]
)
def test_labels_of_one_class_leave_only_the_other_odds_gap_unmeasured(outcome, present, absent):
    rows = with_outcomes(loans(), np.full(400, outcome))
    figures = score_decisions(groups_of(rows, "sex").astype(int), rows, "sex")
    assert figures[f"equalized_odds_{present}"] == 1
    assert math.isnan(figures[f"equalized_odds_{absent}"])
