"""Instance weights count, and labels may have any two codes."""

import numpy as np
import pandas as pd

from .promises import check, require, require_same
from .subject import Subject
from .tables import applicants, as_dataset, features


@check()
def weights_count(subject: Subject) -> None:
    """Instance weights count in every fitted statistic, so rows without weight change nothing."""
    table = applicants()
    outliers = pd.DataFrame({"job": ["cook"] * 100, "sex": "M", "kids": 99, "town": "Ely", "hired": 1})
    padded = as_dataset(pd.concat([table, outliers]))
    padded.instance_weights[len(table) :] = 0
    repaired = subject.repair(subject.fit(padded), subject.test)
    require_same(repaired, features(subject.repaired), "100 rows of weight 0 changed the repair", exactly=False)


@check(datasets_only=True)
def keeps_label_codes(subject: Subject) -> None:
    """Labels coded 1 and 2, or with 0 as the favourable one, work and keep their codes."""
    for favorable, unfavorable in [(1.0, 2.0), (0.0, 1.0)]:
        dataset = subject.given(subject.train)
        dataset.labels = np.where(dataset.labels == dataset.favorable_label, favorable, unfavorable)
        dataset.favorable_label, dataset.unfavorable_label = favorable, unfavorable
        repaired = subject.transform(subject.fit(dataset), dataset)
        codes = (repaired.favorable_label, repaired.unfavorable_label)
        require(codes == (favorable, unfavorable), f"the codes {(favorable, unfavorable)} became {codes}.")
        labels = np.unique(repaired.labels).tolist()
        require(labels == sorted(codes), f"labels coded {codes} came back as {labels}.")
