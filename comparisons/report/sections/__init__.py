"""Each function here writes one section of the report, or None if the run has nothing for it."""
