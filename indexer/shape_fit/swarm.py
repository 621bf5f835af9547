"""The particle swarm, with an inertia for each particle."""

from dataclasses import dataclass

import numpy as np

from indexer.arrays import Floats
from indexer.shape_fit.cost import Cost

PULL = 1.49445  # toward a particle's own best place, and toward the swarm's: the usual constant


@dataclass(frozen=True)
class Swarm:
    particles: int
    steps: int
    # That of the likeliest shape in the swarm, and that of the least likely. Lower settles too
    # soon, and higher never does.
    inertia: tuple[float, float] = (0.65, 0.85)

    def search(self, cost: Cost, start: Floats, spread: Floats) -> Floats:
        """The best place found around `start`. All three are (faces, numbers, 1)."""
        # Every face gets the same random numbers, so its result can't depend on its batch.
        rng = np.random.default_rng(0)
        faces, numbers, _ = start.shape
        scatter = rng.standard_normal((numbers, self.particles))
        scatter[:, 0] = 0
        places = (start + spread * scatter).astype(start.dtype)
        speeds, own, each = np.zeros_like(places), places.copy(), np.arange(faces)
        own_costs, unlikely = cost(places)
        inertias = np.linspace(*self.inertia, self.particles, dtype=start.dtype)
        for _ in range(self.steps):
            best = own[each, :, own_costs.argmin(axis=1), None]
            to_own, to_best = PULL * rng.random((2, numbers, self.particles)).astype(start.dtype)
            # The paper's inertia, 1 / p(shape), is over 1 and diverges. This keeps its order.
            speeds *= inertias[unlikely.argsort().argsort()][:, None]
            speeds += to_own * (own - places)
            speeds += to_best * (best - places)
            places += speeds
            costs, unlikely = cost(places)
            np.copyto(own, places, where=(costs < own_costs)[:, None])
            np.minimum(costs, own_costs, out=own_costs)
        return own[each, :, own_costs.argmin(axis=1), None]


NO_SWARM = Swarm(particles=1, steps=0)  # for a fit whose start is already near its end
