"""Cross-validated comparison of fairness preprocessors.

The command `aif360-gansan-compare` and the files it writes are public. These modules are not.
"""
