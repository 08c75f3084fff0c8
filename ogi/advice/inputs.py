"""Every command that reads a file of arms starts here, to get its counts and its prior."""

from typing import Any

from ogi.common.errors import OgiError
from ogi.common.option_groups import FileOptions, PriorOptions
from ogi.common.validation import Sd, validated
from ogi.common.words import option
from ogi.core.families.family import Family
from ogi.core.families.registry import FAMILIES, family_named
from ogi.counts.reader import CountsFile, read_counts
from ogi.inference.priors import Given


def read_file(
    source: Any, options: FileOptions, prior: PriorOptions, by: str | None = None
) -> CountsFile:
    """Read the file as the family that is named, or else as any that the options allow."""
    families = list(FAMILIES.values())
    if options.family is not None:
        families = [family_named(options.family)]
    elif prior.noise_sd is not None:
        families = [family for family in families if family.has_noise_sd]
    return read_counts(source, options, families, by, needs_sd=prior.noise_sd is None)


def given_for(family: Family, options: PriorOptions) -> Given:
    """Check the prior's options. Those of another family are refused, and not ignored."""
    parameters = options.parameters
    for name in parameters:
        if name not in family.law.model_fields:
            raise OgiError(f"{option(f'prior_{name}')} does not apply to {family.title} arms")
    law = None
    if parameters:
        law = validated(parameters, family.law, "prior")
    if options.noise_sd is None:
        return Given(law, None)
    if not family.has_noise_sd:
        raise OgiError(f"{option('noise_sd')} does not apply to {family.title} arms")
    return Given(law, [validated(options.noise_sd, Sd, option("noise_sd"))])
