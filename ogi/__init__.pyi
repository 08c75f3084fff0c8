from .advice.api import next_batch as next_batch
from .advice.api import verdict as verdict
from .common.errors import OgiError as OgiError
from .common.errors import OgiWarning as OgiWarning
from .core.engine.arms_view import Arms as Arms
from .core.families.api import bernoulli_bounds as bernoulli_bounds
from .core.families.api import bernoulli_index as bernoulli_index
from .core.families.api import gaussian_bounds as gaussian_bounds
from .core.families.api import gaussian_index as gaussian_index
from .core.families.api import poisson_bounds as poisson_bounds
from .core.families.api import poisson_index as poisson_index
from .core.indices.any_posterior import optimistic_index as optimistic_index
from .experiments.api import load as load
from .experiments.api import simulate as simulate
from .experiments.api import trace as trace
from .experiments.results import Results as Results
from .live.bandit import Bandit as Bandit

__version__: str
