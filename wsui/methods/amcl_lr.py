"""AMCL-LR: logistic regression with the lowest worst-case cross-entropy.

Sam, "Learning from Dependent Weak Supervision Sources" (thesis, 2021), section 4.3. With weak features the exact
minimax predicts every class alike, so by default the adversary is smoothed: it is also paid for its labels' entropy.
The coefficients have a ridge penalty, and the worst case that is reported is against the exact adversary.
"""

import numpy as np

from wsui.data.dataset import Dataset
from wsui.errors import InputError
from wsui.methods.adversary.dual import COOLING
from wsui.methods.adversary.logistic import CROSS_ENTROPY, fit_logistic
from wsui.methods.model import FittedLabelModel
from wsui.progress import Progress, silent


def fit(
    data: Dataset,
    *,
    risk_confidence: float | None = None,
    smoothing: float = 1.0,
    use_content: bool = True,
    progress: Progress = silent,
) -> FittedLabelModel:
    """Fit on the features, text or pixels, or else on the votes. Near 0, ``smoothing`` gives the exact minimax."""
    if not 0 < smoothing < np.inf:
        raise InputError(f"The smoothing must be above 0, such as 1, not {smoothing}.")
    temperatures = [*(heat for heat in (1, *COOLING) if heat > smoothing), smoothing]
    return fit_logistic(data, CROSS_ENTROPY, temperatures, risk_confidence, use_content, progress)
