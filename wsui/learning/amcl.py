"""AMCL for any network, in the dual form: one minimisation over the weights and a multiplier per source.

Mazzetto et al., "Adversarial Multiclass Learning under Weak Supervision with Performance Guarantees" (2021).
"""

import math

import numpy as np
import torch
from torch import Tensor, nn

from wsui.learning import losses
from wsui.learning.batches import Batch
from wsui.learning.loop import Trainer
from wsui.learning.objectives import Network, Objective, Predict
from wsui.learning.steps import StageSettings
from wsui.learning.targets import TrainingLabels
from wsui.methods.adversary.constraints import Constraints
from wsui.methods.adversary.programs import risk_constraints, worst_case

SMOOTHING = 1.0


def train_amcl(trainer: Trainer, labels: TrainingLabels, stage: StageSettings) -> nn.Module:
    """Lower the worst-case cross-entropy, then note its exact value."""
    trainer.progress(0, "Measuring the sources on the gold")
    constraints = risk_constraints(trainer.data, every_item=True)
    objective = WorstCaseRisk(labels, constraints, len(trainer.data), trainer.inputs.device)
    network = trainer.train(objective, stage)
    trainer.progress(1, "Finding the network's worst case")
    exact = objective.exact_worst_case(trainer.inputs.logits(network))
    trainer.notes += [
        *constraints.notes,
        f"Trained against an adversary smoothed at temperature {SMOOTHING:g}. Against the exact one, the worst-case "
        f"cross-entropy is {exact:.4f} (a uniform guess has "
        f"{math.log(len(trainer.data.classes)):.4f}), if the measured risks were exact.",
    ]
    return network


class WorstCaseRisk(Objective):
    """The cross-entropy on the items without gold under the worst labeling that the constraints allow, smoothed.

    The first row of multipliers plays the smoothed game that trains the network. The second plays the exact game
    against the network as it stands, and only serves the reported worst case.
    """

    def __init__(self, labels: TrainingLabels, constraints: Constraints, n_items: int, device: torch.device) -> None:
        super().__init__(labels)
        self.items, self.constraints = np.arange(n_items), constraints.per_item()
        mass, n_classes = self.constraints.votes.mass, constraints.votes.n_classes
        lengths = np.diff(mass.indptr)
        places = np.repeat(constraints.items, lengths), np.arange(mass.nnz) - np.repeat(mass.indptr[:-1], lengths)
        columns, shares = (np.zeros((n_items, lengths.max()), kind) for kind in (np.int64, np.float32))
        columns[places], shares[places] = mass.indices, mass.data
        self.voter, self.voted = (torch.tensor(part, device=device) for part in np.divmod(columns, n_classes))
        self.share = torch.tensor(shares, device=device)
        self.in_pool = torch.tensor(np.isin(self.items, constraints.items), device=device)
        self.low, self.high = (
            torch.tensor(part, dtype=torch.float32, device=device) for part in (constraints.low, constraints.high)
        )
        counts = labels["gold"].values.sum(0) + 1
        self.leaning = (counts / counts.sum()).log()
        """Where the votes say nothing, the smoothed adversary labels in the gold's class shares."""
        self.multipliers = nn.Parameter(torch.zeros(2, len(constraints.sources), device=device))

    def dual(self, logits: Tensor, rows: Tensor, multipliers: Tensor, smoothing: float) -> Tensor:
        """Per item of the pool. Unsmoothed and for any multipliers, the mean is at least the worst case."""
        rewards = multipliers.expand(len(rows), -1).gather(1, self.voter[rows]) * self.share[rows]
        prices = (-smoothing * self.leaning).expand_as(logits).scatter_add(1, self.voted[rows], -rewards)
        owed = torch.minimum(multipliers * self.low, multipliers * self.high).sum()
        return (losses.adversarial(logits, prices, smoothing) - owed) * self.in_pool[rows]

    def forward(self, network: nn.Module, run: Network, x: Tensor, batch: Batch) -> Tensor:
        logits = run(x)
        smoothed = batch.mean(self.dual(logits, batch.rows, self.multipliers[0], SMOOTHING))
        exact = batch.mean(self.dual(logits.detach(), batch.rows, self.multipliers[1], 0))
        return smoothed + self.label_loss(logits, batch) + (exact - exact.detach())

    @torch.no_grad()
    def measures(self, predict: Predict) -> dict[str, float]:
        """An upper value of the worst case, from the second multipliers."""
        logits, total = predict(), torch.zeros((), device=self.share.device)
        for rows in torch.arange(len(logits), device=logits.device).split(4096):
            total += self.dual(logits[rows], rows, self.multipliers[1], 0).sum()
        return {"worst_case": total.item() / len(self.constraints.items)}

    def exact_worst_case(self, logits: Tensor) -> float:
        """The value of the adversary's own program, given every item's logits."""
        return worst_case(self.constraints, -logits.cpu().double().log_softmax(1).numpy()[self.constraints.items].T)
