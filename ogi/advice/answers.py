"""The way from a file to the posterior of each of its tests, and their answers kept together."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from ogi.advice.assumptions import assumptions_of
from ogi.common.errors import OgiError
from ogi.common.option_groups import ModelOptions, PriorOptions
from ogi.common.types import Progress
from ogi.common.validation import Sd, between, validated
from ogi.common.words import option
from ogi.core.families.family import Family
from ogi.core.families.registry import FAMILIES
from ogi.counts.reader import CountsFile, read_counts
from ogi.inference.counts import Counts
from ogi.inference.joint_posterior import Posterior
from ogi.inference.priors import Given


@dataclass(frozen=True, kw_only=True)
class Answer:
    posterior: Posterior
    records: list[dict[str, Any]]  # There is one for each arm that is shown.
    own_assumptions: Sequence[str] = ()
    own_warnings: Sequence[str] = ()

    @property
    def assumptions(self) -> list[str]:
        return [*assumptions_of(self.posterior), *self.own_assumptions]


Test = tuple[str, ...]  # Its cells in the columns that tell the tests apart.
AnyAnswer = TypeVar("AnyAnswer", bound=Answer)


@dataclass(frozen=True)
class Answers(Generic[AnyAnswer]):
    file: CountsFile
    by_test: dict[Test, AnyAnswer]

    @property
    def first(self) -> AnyAnswer:
        return next(iter(self.by_test.values()))

    def title_of(self, test: Test) -> str:
        """Name a test. A file's only test has no name."""
        return ", ".join(map(" ".join, zip(self.file.by, test, strict=True)))

    def with_test_name(self, test: Test, text: str) -> str:
        """Say which test a message is about, if there are several."""
        return f"{self.title_of(test)}: {text}" if test else text

    @property
    def what_was_read(self) -> str:
        """The columns that were used, and those that were not."""
        return f"Read {self.file.account}"

    @property
    def warnings(self) -> list[str]:
        """What was done to the file's rows, or to any test."""
        of_tests = self._of_each(lambda answer: [*answer.posterior.warnings, *answer.own_warnings])
        return [*self.file.warnings, *of_tests]

    @property
    def notes(self) -> list[str]:
        """All that was read, assumed and warned of."""
        assumptions = self._of_each(lambda answer: answer.assumptions)
        return [self.what_was_read, *assumptions, *self.warnings]

    def _of_each(self, texts_of: Callable[[AnyAnswer], list[str]]) -> list[str]:
        return [
            self.with_test_name(test, text)
            for test, answer in self.by_test.items()
            for text in texts_of(answer)
        ]

    def joined(self, name: str) -> list[dict[str, Any]]:
        """Return all the answers' records of this name, each of which starts with its test."""
        joined = []
        for test, answer in self.by_test.items():
            for record in getattr(answer, name):
                keys = ["test" if heading in record else heading for heading in self.file.by]
                joined.append(dict(zip(keys, test, strict=True)) | record)
        return joined

    def each(self, value_of: Callable[[AnyAnswer], Any]) -> Any:
        """Return the only test's value, or else a dict of the values by test."""
        values = {", ".join(test): value_of(answer) for test, answer in self.by_test.items()}
        return values if self.file.by else values[""]


def answered(
    source: Any,
    options: ModelOptions,
    answer: Callable[[Posterior], AnyAnswer],
    progress: Progress = lambda share: None,
) -> Answers[AnyAnswer]:
    """Read the file, then fit and answer each of its tests."""
    needs_sd = options.noise_sd is None
    families = [family for family in FAMILIES.values() if needs_sd or family.has_noise_sd]
    answers = Answers[AnyAnswer](read_counts(source, options, families, options.by, needs_sd), {})
    for test, counts in answers.file.tests.items():
        try:
            answers.by_test[test] = answer(_fitted(counts, options))
        except OgiError as error:
            raise OgiError(answers.with_test_name(test, str(error))) from None
        progress(len(answers.by_test) / len(answers.file.tests))
    return answers


def _fitted(counts: Counts, options: ModelOptions) -> Posterior:
    given = given_for(counts.family, options)
    if options.typical_lift is not None:
        name = option("typical_lift")
        if given.distribution or counts.posteriors is not None:
            raise OgiError(
                f"{name} guides the prior that ogi fits, so it cannot go with a given one"
            )
        typical_lift = validated(options.typical_lift, between(1e-6, 10), name)
        given = given._replace(typical_lift=typical_lift)
    if options.lower_is_better is None:
        return Posterior(counts, given, counts.lower_is_better)
    return Posterior(counts, given, options.lower_is_better)


def given_for(family: Family, options: PriorOptions) -> Given:
    """Check the prior's options. Those of another family are refused, and not ignored."""
    parameters = options.parameters
    for name in parameters:
        if name not in family.distribution.model_fields:
            raise OgiError(f"{option(f'prior_{name}')} does not apply to {family.title} arms")
    distribution = None
    if parameters:
        distribution = validated(parameters, family.distribution, "prior")
    if options.noise_sd is None:
        return Given(distribution, None)
    if not family.has_noise_sd:
        raise OgiError(f"{option('noise_sd')} does not apply to {family.title} arms")
    return Given(distribution, [validated(options.noise_sd, Sd, option("noise_sd"))])
