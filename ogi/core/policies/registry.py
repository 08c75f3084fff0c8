"""The built-in policies are listed here, by the names that specs use."""

from ogi.common.errors import refuse_unknown
from ogi.common.words import canonical
from ogi.core.policies.config import PolicyConfig
from ogi.core.policies.finite_horizon import EmpiricalBayes, FiniteHorizon
from ogi.core.policies.gittins import Gittins, GittinsDoubling
from ogi.core.policies.gittins_approx import GittinsApprox
from ogi.core.policies.greedy import EpsilonGreedy, Greedy, Uniform
from ogi.core.policies.ids.policy import Ids
from ogi.core.policies.knowledge_gradient import KnowledgeGradient
from ogi.core.policies.ogi import Ogi
from ogi.core.policies.ogi_scaled import OgiScaled
from ogi.core.policies.optimal import Optimal
from ogi.core.policies.thompson import Thompson, TopTwo
from ogi.core.policies.ucb import BayesUcb, GpUcb, KlUcb, Moss, Ucb1, UcbTuned

POLICIES: dict[str, type[PolicyConfig]] = {
    "ogi": Ogi,
    "ogi_scaled": OgiScaled,
    "finite_horizon": FiniteHorizon,
    "empirical_bayes": EmpiricalBayes,
    "thompson": Thompson,
    "top_two": TopTwo,
    "bayes_ucb": BayesUcb,
    "ids": Ids,
    "gittins": Gittins,
    "gittins_doubling": GittinsDoubling,
    "gittins_approx": GittinsApprox,
    "optimal": Optimal,
    "knowledge_gradient": KnowledgeGradient,
    "kl_ucb": KlUcb,
    "ucb1": Ucb1,
    "ucb_tuned": UcbTuned,
    "moss": Moss,
    "gp_ucb": GpUcb,
    "epsilon_greedy": EpsilonGreedy,
    "greedy": Greedy,
    "uniform": Uniform,
}
_ALIASES = {"whittle": "finite_horizon"}


def policy_name(typed: str) -> str:
    """Return the name that results are stored under. It need not be a policy's."""
    return _ALIASES.get(canonical(typed), canonical(typed))


def known_policy_name(typed: str) -> str:
    refuse_unknown([policy_name(typed)], POLICIES, "there is no policy '{}'")
    return policy_name(typed)
