"""`ogi next` and `ogi.next_batch` both come here, to go from a file to a split of each test."""

from dataclasses import replace
from functools import partial
from typing import Any

from ogi.advice.answers import Answers, answer_each_test
from ogi.advice.decision import Decision, decide
from ogi.common.option_groups import FileOptions, JudgingOptions, PriorOptions, SplitOptions
from ogi.common.types import Progress

Advice = Answers[Decision]


def advise(
    source: Any,
    request: SplitOptions,
    judging: JudgingOptions,
    file_options: FileOptions,
    prior: PriorOptions,
    progress: Progress = lambda share: None,
) -> Advice:
    """Split a batch for each of the file's tests, and rehearse the splits if that is wanted."""
    if not request.rehearse:
        answer = partial(decide, request)
        return answer_each_test(source, file_options, prior, judging, answer, progress)

    from ogi.advice.rehearsal import rehearse_all  # A plain split does without the simulator.

    advice = advise(source, replace(request, rehearse=False), judging, file_options, prior)
    rehearse_all(list(advice.by_test.values()), int(request.seed), progress)
    return advice
