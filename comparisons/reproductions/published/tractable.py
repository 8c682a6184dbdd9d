"""The figures of "Fairness in Machine Learning with Tractable Models"."""

# Section 3.2.3: how many of the five folds found one and the same dependent set.
FOLDS_THAT_AGREE = 3

# Section 3.2.5, by classifier and version of the data. Its Figures 4 to 6 hold the others, without numbers.
VALIDATION_ACCURACY = {("logistic", "unaware"): 0.746, ("logistic", "technique 1"): 0.740}
VALIDATION_IMPACT = {("logistic", "technique 1"): 0.018, ("SVM", "technique 1"): 0.036}
TEST_ACCURACY = {("logistic", "technique 1"): 0.73}
TEST_IMPACT = {("logistic", "technique 1"): 0.019}

# Section 4.2's table, as printed.
LAW_STATISTICS = {
    "Black/Hispanic": {"GPA mean": 2.890, "GPA deviation": 0.426, "LSAT mean": 29.3, "LSAT deviation": 37.5},
    "White/Asian": {"GPA mean": 3.260, "GPA deviation": 0.401, "LSAT mean": 37.5, "LSAT deviation": 4.9},
}
# Section 4.2, percentile equivalence on the test set.
LAW_SQUARED_ERROR = 0.818
LAW_MEAN_GAP = -2.3e-4
# The abstract: "about a fifth".
LAW_UNDERESTIMATION_CUT = 0.2
