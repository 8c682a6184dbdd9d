"""One method on one fold."""

import json
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
from aif360.datasets import BinaryLabelDataset

from ..abilities import Ability
from ..catalog import OWN_CLASSIFIER
from ..classifiers import fit_classifier
from ..columns import outcomes_of
from ..data import take, with_outcomes
from ..environment import describe_machine
from ..results import Attack, ColumnDamage, Findings, Result, Status
from ..scenarios import DEFAULT, SCENARIOS
from .base import Trial, collected_warnings
from .probes import warn_of_reading_labels, warn_of_reordering
from .release import Release
from .scoring import Scorer, score_decisions
from .subject import Subject, conformed
from .timing import one_row_seconds, time_method

VALIDATED = ("accuracy", "demographic_parity", "ber", "fidelity")
MOST_WARNINGS = 50


@dataclass(frozen=True)
class FoldTrial(Trial):
    depends_on = (*Trial.depends_on, "classifiers", "scenarios", "attackers")

    @property
    def place(self) -> str:
        return f"fold {self.fold.number}"

    def run(self) -> Findings:
        with collected_warnings() as messages:
            test = self._unlabelled(self.fold.test(), self.new_subject())
            timed = time_method(self.new_subject, self.fold.train(), test, self.settings.repeats)
            measure = self._score_classifier if Ability.DECIDES in timed.subject.abilities else self._score_repair
            findings = measure(timed.subject, *timed.outputs)
            cost = timed.figures | {"one_row_seconds": one_row_seconds(timed.subject, test)}
            if not self.entrant.built_in:
                warn_of_reading_labels(timed.subject, test, self.fold.sensitive)
                warn_of_reordering(timed.subject, test, self.fold.sensitive)
        if len(messages) > MOST_WARNINGS:  # As from a method that warns at every step. The harness's own come last.
            half = MOST_WARNINGS // 2
            messages[half:-half] = [f"{len(messages) - MOST_WARNINGS:,} more warnings were not kept."]
        common: dict[str, Any] = {**cost, "machine": describe_machine(), "warnings": " | ".join(messages)}
        findings.results = [replace(row, **common) if row.status is Status.OK else row for row in findings.results]
        return findings

    def without_figures(self, status: Status, reason: str) -> Findings:
        planned = product(self.settings.scenarios, self.settings.classifiers)
        return Findings(results=[self._result(classifier, name, status, reason=reason) for name, classifier in planned])

    def _score_classifier(self, subject: Subject, _: BinaryLabelDataset, decided: BinaryLabelDataset) -> Findings:
        def score(output: BinaryLabelDataset, rows: BinaryLabelDataset) -> dict[str, Any]:
            return score_decisions(outcomes_of(conformed(output, rows, self.fold.sensitive)), rows, self.fold.sensitive)

        figures = score(decided, self.fold.test())
        if self.fold.validation_rows is not None:
            rows = take(self.fold.dataset, self.fold.validation_rows)
            figures |= _as_validation(score(subject.for_new_rows(self._unlabelled(rows, subject)), rows))
        return Findings(results=[self._result(OWN_CLASSIFIER, DEFAULT, Status.OK, **figures)])

    def _score_repair(self, subject: Subject, train: BinaryLabelDataset, test: BinaryLabelDataset) -> Findings:
        fold, sensitive = self.fold, self.fold.sensitive
        original_train, original_test = fold.train(), fold.test()
        release = Release(
            subject.abilities,
            sensitive,
            self.settings.seed,
            original_train,
            original_test,
            conformed(train, original_train, sensitive),
            conformed(test, original_test, sensitive),
            lambda: conformed(subject.for_new_rows(fold.test()), original_test, sensitive),
        )
        scorer = Scorer(release, self.settings)
        validation = self._validate(subject, scorer)
        findings = Findings()
        for name, classifier in product(self.settings.scenarios, self.settings.classifiers):
            if reason := release.obstacle(SCENARIOS[name]):
                findings.results.append(self._result(classifier, name, Status.NOT_APPLICABLE, reason=reason))
            else:
                figures = scorer.figures(classifier, SCENARIOS[name]) | validation.get(classifier, {})
                findings.results.append(self._result(classifier, name, Status.OK, **figures))
        return replace(findings, attacks=self._attacks(scorer), damage=self._damage_by_column(scorer))

    def _validate(self, subject: Subject, scorer: Scorer) -> dict[str, dict[str, float]]:
        """For each classifier, the default scenario's figures with the validation rows in place of the test rows."""
        if self.fold.validation_rows is None:
            return {}
        rows, given = (take(self.fold.dataset, self.fold.validation_rows) for _ in range(2))
        repaired = conformed(subject.for_new_rows(self._unlabelled(given, subject)), rows, self.fold.sensitive)
        validator = Scorer(replace(scorer.release, original_test=rows, test=repaired), self.settings, scorer.models)
        return {name: _as_validation(validator.figures(name, SCENARIOS[DEFAULT])) for name in self.settings.classifiers}

    def _attacks(self, scorer: Scorer) -> list[Attack]:
        run = [name for name in self.settings.scenarios if not scorer.release.obstacle(SCENARIOS[name])]
        return [
            Attack(**self._names, scenario=name, attacker=str(attacker), ber=row["ber"], accuracy=row["accuracy"])
            for name in run
            if (leakage := scorer.leakage(SCENARIOS[name]))
            for attacker, row in leakage.attackers.to_dict("index").items()
        ]

    def _damage_by_column(self, scorer: Scorer) -> list[ColumnDamage]:
        damage = scorer.damage(SCENARIOS[DEFAULT])
        return [
            ColumnDamage(**self._names, column=str(column), changed=row["changed"], least_changed=row["least_changed"])
            for column, row in (damage.columns.to_dict("index") if damage else {}).items()
        ]

    def _unlabelled(self, rows: BinaryLabelDataset, subject: Subject) -> BinaryLabelDataset:
        """New rows as a method gets them. AIF360 insists on labels, so all are unfavourable.

        A method that reads labels gets the guesses of a classifier that learned from the training rows.
        """
        if Ability.READS_LABELS not in subject.abilities:
            return with_outcomes(rows, np.zeros(len(rows.labels), dtype=np.intp))
        train = self.fold.train()
        guesser = fit_classifier("gb", train.features, outcomes_of(train), train.instance_weights, self.settings.seed)
        return with_outcomes(rows, guesser.predict(rows.features))

    def _result(self, classifier: str, scenario: str, status: Status, **figures: Any) -> Result:
        parameters = json.dumps(self.entrant.parameters, default=repr) if self.entrant.parameters else ""
        return Result(
            **self._names, classifier=classifier, scenario=scenario, status=status, parameters=parameters, **figures
        )

    @property
    def _names(self) -> dict[str, Any]:
        return {"method": self.entrant.name, "fold": self.fold.number}


def _as_validation(figures: dict[str, Any]) -> dict[str, float]:
    return {f"validation_{name}": figures[name] for name in VALIDATED if name in figures}
