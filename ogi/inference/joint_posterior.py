"""Say what one test's counts show, for both the split and the verdict."""

import math
from functools import cached_property

import numpy as np

from ogi.common import limits
from ogi.common.tables import Columns
from ogi.common.types import Floats, Integers
from ogi.core.families.family import ArmsModel
from ogi.core.families.quadrature import p_best_and_expected_loss
from ogi.core.posteriors import Totals
from ogi.inference.counts import Counts
from ogi.inference.draws import (
    Fitted,
    conjugate_draws,
    counted_p_best_and_loss,
    fit_multilevel,
    quantiles_of,
)
from ogi.inference.effective import effective_counts
from ogi.inference.link_prior import LASTING_SHARE
from ogi.inference.priors import (
    Given,
    cautious_noise,
    given_prior,
    hierarchy_for,
    model_of,
    prior_warnings,
)

_INTERVAL = np.array([0.025, 0.975])
_PRIOR_SHARE = 0.01  # A stand-in belief keeps this much of its weight as a prior.


class Posterior:
    """The joint posterior of the arms' means.

    With a given prior, totals and known sds it is conjugate, and its summaries are exact.
    Otherwise they are counted from draws of the multilevel model.
    """

    def __init__(self, counts: Counts, given: Given, lower_is_better: bool) -> None:
        self.counts = counts  # As the file has them.
        self._given = given
        self.distribution = given.distribution
        self.lower_is_better = lower_is_better
        self.has_sds_from_file = given.noise_sd is None
        self.typical_lift = given.typical_lift
        self.is_fitted = given_prior(counts, given.distribution) is None
        noise = cautious_noise(counts, given.noise_sd)
        self._degrees_of_freedom = min(noise.degrees_of_freedom, given.degrees_of_freedom)
        self.effective = effective_counts(counts, noise.sds, lower_is_better)
        counts = self.effective.counts
        self.is_conjugate = (
            not self.is_fitted and not counts.periods and self._degrees_of_freedom == math.inf
        )

        # This model pools the periods, and takes its prior and its sds as known.
        self.pooled = model_of(counts, given.distribution, noise.sds)
        self.warnings = list(noise.warnings)
        self._hierarchy = None
        if self.is_fitted:
            self._hierarchy = hierarchy_for(self.pooled, given.typical_lift)
            prior = counts.family.fitted_prior(counts.totals, noise.sds, self._hierarchy)
            self.pooled = self.pooled._replace(prior=prior)
        elif given.distribution:
            self.warnings += prior_warnings(self.pooled, counts.names, given.distribution)

    def of(self, counts: Counts) -> "Posterior":
        """Return the posterior of other counts of the same arms, under the same options."""
        return Posterior(counts, self._given, self.lower_is_better)

    @cached_property
    def kinds(self) -> Integers:
        """Arms that nothing tells apart have the same number. It does not depend on their order."""
        counts = (self.effective.counts.periods or self.effective.counts).totals
        traits = np.vstack([counts.pulls, counts.reward, self.pooled.noise_sd, *self.pooled.prior])
        order = np.lexsort(traits[::-1])
        kinds = np.empty(len(order), np.int64)
        kinds[order] = np.cumsum(np.r_[False, np.diff(traits[:, order]).any(axis=0)])
        return kinds

    def alike_averaged(self, by_arm: Floats) -> Floats:
        """Give arms of one kind their average, so that Monte Carlo error favours none of them."""
        return (np.bincount(self.kinds, by_arm) / np.bincount(self.kinds))[self.kinds]

    @cached_property
    def _order(self) -> Integers:
        """The arms are fitted in this order, so that nothing depends on the order of the file."""
        return np.argsort(self.kinds, kind="stable")

    @cached_property
    def fitted(self) -> Fitted:
        model = self.pooled.of_arms(self._order)
        if self.is_conjugate:
            return Fitted(conjugate_draws(model))
        periods = self.effective.counts.periods
        if periods:
            pulls, reward = periods.totals
            periods = periods._replace(totals=Totals(pulls[:, self._order], reward[:, self._order]))
        lasting_share = LASTING_SHARE if self.typical_lift is None else 0.0
        return fit_multilevel(
            model, periods, self._hierarchy, self._degrees_of_freedom, lasting_share
        )

    @cached_property
    def draws(self) -> Floats:
        """Each row has a mean for every arm."""
        draws = self.fitted.draws[:, np.argsort(self._order)]
        if self.effective.inflation is None:
            return draws
        link = self.counts.family.link
        points = link.of(draws)
        centres = points.mean(axis=0)
        return link.mean_at(centres + np.sqrt(self.effective.inflation) * (points - centres))

    @cached_property
    def means(self) -> Floats:
        """Each is an arm's posterior mean, averaged over the periods."""
        if self.is_conjugate:
            return np.array(self.pooled.posteriors()[0].beliefs["mean"])
        if self.fitted.quadrature:
            return self.alike_averaged(self.fitted.quadrature.means()[np.argsort(self._order)])
        return self.alike_averaged(self.draws.mean(axis=0))

    def quantiles(self, orders: Floats) -> Floats:
        """Return a row of the arms' quantiles for each order."""
        if self.is_conjugate:
            return self.pooled.family.quantile(self.pooled.posteriors()[0].beliefs, orders[:, None])
        return np.array([self.alike_averaged(row) for row in quantiles_of(self.draws, orders)])

    def as_maximised(self, model: ArmsModel) -> ArmsModel:
        """Return the model in terms in which higher is better."""
        return model.family.mirrored(model) if self.lower_is_better else model

    @cached_property
    def exact(self) -> ArmsModel | None:
        """The maximised model, if quadrature on it gives this posterior's own summaries."""
        if not self.is_conjugate:
            return None
        maximised = self.as_maximised(self.pooled)
        return maximised if maximised.family is self.pooled.family else None

    @cached_property
    def merits(self) -> Floats:
        """The draws, with the sign that makes higher better."""
        return -self.draws if self.lower_is_better else self.draws

    @cached_property
    def summary(self) -> Columns:
        """Each arm's mean, interval, chance of being best and expected loss."""
        if self.exact:
            chances, losses = p_best_and_expected_loss(self.exact)
        else:
            signed_means = -self.means if self.lower_is_better else self.means
            if self.fitted.quadrature:
                leader = int(signed_means[self._order].argmax())
                chances, least_loss = self.fitted.quadrature.p_best_and_loss(
                    leader, self.lower_is_better
                )
                chances = chances[np.argsort(self._order)]
            else:
                chances, least_loss = counted_p_best_and_loss(self.merits)
            chances = self.alike_averaged(chances)
            losses = least_loss + (signed_means.max() - signed_means)
        low, high = self.quantiles(_INTERVAL)
        return {
            "mean": self.means,
            # A very skewed posterior can have its mean beyond a quantile.
            "interval_low": np.minimum(low, self.means),
            "interval_high": np.maximum(high, self.means),
            "p_best": chances,
            "expected_loss": losses,
        }

    @property
    def leader(self) -> int:
        return int(self.summary["expected_loss"].argmin())

    def independent(self) -> ArmsModel:
        """Return independent conjugate beliefs for a policy to work on.

        With periods, each arm's difference from the leader is as uncertain in them as it is here.
        """
        if not self.counts.periods or len(self.means) == 1:
            return self.pooled
        rivals = np.arange(len(self.means)) != self.leader
        gap_variances = np.var(self.draws - self.draws[:, [self.leader]], axis=0)
        # The leader bears the share of its best known difference that it would bear if pooled.
        pooled_variances = self.pooled.posteriors()[1] ** 2
        shares = pooled_variances[self.leader] / (pooled_variances[self.leader] + pooled_variances)
        of_leader = (shares * gap_variances)[rivals].min()
        variances = self.alike_averaged(np.where(rivals, gap_variances - of_leader, of_leader))

        family, _, _, noise_sd = self.pooled
        weights = family.variance(self.means, noise_sd) / variances
        weights = np.clip(weights, 1e-3, limits.LARGEST_SHAPE)
        prior = family.link.distribution(self.means, _PRIOR_SHARE * weights, noise_sd)
        pulls = (1.0 - _PRIOR_SHARE) * weights
        return ArmsModel(family, prior, Totals(pulls, pulls * self.means), noise_sd)
