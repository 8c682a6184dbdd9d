"""Attackers made from scikit-learn alone, as an oracle that shares no code with the package."""

import warnings

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import balanced_accuracy_score
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler


def attack(table, groups, network=False):
    """The balanced error on the second half of the rows of an attacker trained on the first half."""
    rows = pd.get_dummies(table, dummy_na=True).astype(float)
    codes, half = pd.factorize(np.asarray(groups))[0], len(table) // 2
    if network:
        rows, model = StandardScaler().fit_transform(rows.fillna(0)), MLPClassifier((64, 32), max_iter=40)
    else:
        rows, model = rows.to_numpy(), HistGradientBoostingClassifier(max_iter=40)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        model.set_params(random_state=0).fit(rows[:half], codes[:half])
    guesses = (model.predict_proba(rows[half:]) / np.bincount(codes[:half])).argmax(axis=1)
    return 1 - balanced_accuracy_score(codes[half:], guesses)
