"""The experiments of both papers, run again. Each module's `reproduce` gives a `Page` of figures beside the paper's."""
