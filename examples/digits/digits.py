"""A scanner reads a handwritten digit row by row. When has it seen enough?

python digits.py          prints each rule's results, and writes reliability.html
"""

import numpy as np
from sklearn.datasets import load_digits
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.model_selection import train_test_split

from heurika.stopping import (
    CumulativeAccuracy,
    EarlyClassifier,
    FixedThreshold,
    IsotonicCalibration,
    OptimalStopping,
    plot_reliability,
)

COST = 0.03  # of reading another row, where a right answer earns 1
PIXELS = range(8, 65, 8)  # known after each row
RULES = {
    "read every row": FixedThreshold(1.0),
    "threshold 0.8": FixedThreshold(0.8),
    "threshold 0.99": FixedThreshold(0.99),
    "cumulative 0.95": CumulativeAccuracy(0.95),
    "optimal": OptimalStopping(cost=COST),
}

X, y = load_digits(return_X_y=True)
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.4, stratify=y, random_state=0)
gaussians = QuadraticDiscriminantAnalysis(reg_param=0.8)

print(f"{'rule':16} accuracy  rows  payoff")
for name, rule in RULES.items():
    scanner = EarlyClassifier(gaussians, PIXELS, rule=rule, calibration=IsotonicCalibration())
    scanner.fit(X_train, y_train)
    accuracy, waits = scanner.score(X_test, y_test), np.mean(scanner.predict_stage(X_test))
    print(f"{name:16} {accuracy:8.3f} {waits + 1:5.2f} {accuracy - COST * waits:7.3f}")

# One digit, as its rows arrive.
for rows, known in enumerate(PIXELS, 1):
    if (digit := scanner.answer(X_test[0, :known])) is not None:
        print(f"The first test digit is a {y_test[0]}. After {rows} rows the scanner says {digit}.")
        break

names = [f"row {rows}" for rows in range(1, 9)]
plot_reliability(scanner.predict_staged(X_test), y_test, names=names).write_html("reliability.html")
