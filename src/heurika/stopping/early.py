"""Any scikit-learn classifier as one that answers early."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.model_selection import check_cv, cross_val_predict
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from heurika.stopping.calibration import Calibration, TemperatureScaling
from heurika.stopping.checking import EvidenceError
from heurika.stopping.induction import Floats, Ints
from heurika.stopping.rules import FixedThreshold, Rule


class EarlyClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """For X whose columns arrive from left to right. A copy of `estimator` learns each stage.

    `stages` gives the number of columns known at each stage; by default each column is one. The calibration
    (by default a temperature) and the rule (a threshold of 0.8) learn from predictions out of `cv` folds.
    """

    def __init__(
        self,
        estimator: Any,
        stages: Sequence[int] | None = None,
        *,
        rule: Rule | None = None,
        calibration: Calibration | None = None,
        cv: Any = 5,
    ) -> None:
        self.estimator = estimator
        self.stages = stages
        self.rule = rule
        self.calibration = calibration
        self.cv = cv

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        table, labels = validate_data(self, X, y)
        check_classification_targets(labels)
        width = table.shape[1]
        self.stages_ = list(range(1, width + 1) if self.stages is None else self.stages)
        if not self.stages_ or self.stages_ != [
            known for known in range(1, width + 1) if known in self.stages_
        ]:
            raise EvidenceError(f"stages={self.stages} will not do. Give rising counts from 1 to {width}.")
        folds = list(check_cv(self.cv, labels, classifier=True).split(table, labels))
        unseen = [
            cross_val_predict(self.estimator, table[:, :known], labels, cv=folds, method="predict_proba")
            for known in self.stages_
        ]
        self.classes_ = np.unique(labels)
        self.estimators_ = [clone(self.estimator).fit(table[:, :known], labels) for known in self.stages_]
        self.calibration_ = clone(self.calibration or TemperatureScaling())
        calibrated = self.calibration_.fit_transform(np.stack(unseen, axis=1), labels)
        self.rule_ = clone(self.rule or FixedThreshold()).fit(calibrated, labels)
        return self

    def predict_staged(self, X: ArrayLike) -> Floats:
        """Calibrated probabilities, as examples x stages x classes."""
        check_is_fitted(self)
        table = validate_data(self, X, reset=False)
        pairs = zip(self.estimators_, self.stages_, strict=True)
        raw = np.stack([estimator.predict_proba(table[:, :known]) for estimator, known in pairs], axis=1)
        calibrated: Floats = self.calibration_.transform(raw)
        return calibrated

    def predict_stage(self, X: ArrayLike) -> Ints:
        staged = self.predict_staged(X)
        stages: Ints = self.rule_.predict_stage(staged)
        return stages

    def predict_proba(self, X: ArrayLike) -> Floats:
        staged = self.predict_staged(X)
        probabilities: Floats = self.rule_.predict_proba(staged)
        return probabilities

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        staged = self.predict_staged(X)
        labels: NDArray[Any] = self.rule_.predict(staged)
        return labels

    def answer(self, known: ArrayLike) -> Any:
        """For one example, as its columns arrive: the label, or None to wait for the next stage."""
        check_is_fitted(self)
        row = np.asarray(known)
        if row.ndim != 1 or len(row) not in self.stages_:
            raise EvidenceError(f"Give one example's first columns, as many as one of {self.stages_}.")
        stage = self.stages_.index(len(row))
        raw = self.estimators_[stage].predict_proba(row[None])
        now = self.calibration_.transform(np.stack([raw] * len(self.stages_), axis=1))[0, stage]
        return self.classes_[now.argmax()] if self.rule_.should_answer(stage, now) else None
