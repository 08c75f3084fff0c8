"""Carrying out plans: checking stored runs, playing the missing ones, and storing each part."""

from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from ogi.common.errors import CutShort, OgiError
from ogi.common.types import Progress
from ogi.common.words import option
from ogi.experiments.runner.pilots import decide_on_twins
from ogi.experiments.runner.plan import (
    MissingRuns,
    Plan,
    check_redo,
    check_room,
    in_order,
    plan_in_folder,
    plan_in_memory,
    without_repeats,
)
from ogi.experiments.runner.replay import Replay, play_again
from ogi.experiments.runner.workers import Note, Workers
from ogi.experiments.spec.study import Study
from ogi.experiments.store import discards
from ogi.experiments.store.files import locked
from ogi.experiments.store.parts import FinishedPart

_LONG_REPLAY_SECONDS = 10.0


@dataclass
class Job:
    """One command's work: its studies, where they go, and what to do about stored results."""

    studies: list[Study]
    out: Path | None
    note: Note
    overwrite: bool = False
    redo: Collection[str] = ()
    resume: bool = False
    # Set once all the stored runs have been checked, and any discards made.
    plans: list[Plan] = field(default_factory=list)

    @contextmanager
    def planned(self, workers: Workers, progress: Progress = lambda share: None) -> Iterator[None]:
        """Lock and check every study, and discard what must go, before the first one starts."""
        names = [study.name for study in self.studies]
        repeated = next((name for name in names if names.count(name) > 1), None)
        if repeated:
            raise OgiError(f"two specs have the name '{repeated}'; give each its own")
        if self.out is None:
            self.plans = [plan_in_memory(study) for study in self.studies]
            workers.check([task for plan in self.plans for task in plan.users_work()])
            yield
            return
        try:
            with ExitStack() as locks:
                for name in names:
                    locks.enter_context(locked(self.out / name))
                self.plans = self._checked_plans(self.out, workers, progress)
                yield
        except CutShort as error:
            raise OgiError(f"{error}. {self.how_to_carry_on()}") from error

    def how_to_carry_on(self) -> str:
        """Say how to finish a job that has been cut short, without losing what it has stored."""
        if not self.plans:
            return "No new work was done; run the same command again, with the same flags"
        advice = "What was finished is stored, and the same command carries on"
        flags = {"overwrite": self.overwrite, "redo": self.redo}
        discarding = [option(name) for name, is_given in flags.items() if is_given]
        if discarding:
            advice += f" without {' and '.join(discarding)}"
        if not self.resume and any(plan.users_work() for plan in self.plans):
            advice += (
                f". If your code and its data stay the same, add {option('resume', True)}, "
                "so that their stored runs are not all played again"
            )
        return advice

    def _checked_plans(self, out: Path, workers: Workers, progress: Progress) -> list[Plan]:
        names = [study.name for study in self.studies]
        intent = discards.intended(out, names, self.overwrite, self.redo)
        plans = [plan_in_folder(one, out / one.name, intent[one.name]) for one in self.studies]
        check_redo(plans, self.redo)
        check_room(plans, out, [name for name in names if intent[name].everything])
        workers.check([task for plan in plans for task in plan.users_work()])

        reuses = [reuse for plan in plans for reuse in plan.reuses]
        replays = [replay for reuse in reuses for replay in reuse.replays]
        if not self.resume:
            self._announce(replays, workers.count)
        play_again(replays, workers, progress, is_sample=self.resume)
        for reuse in reuses:
            reuse.judge_replays(self.resume)
        discards.carry_out(out, intent)
        return plans

    def _announce(self, replays: list[Replay], workers: int) -> None:
        seconds = sum(replay.series.cpu_seconds for replay in replays)
        if seconds / workers > _LONG_REPLAY_SECONDS:
            self.note(
                f"the stored runs of your code, which took {seconds:,.0f} CPU seconds, are now "
                "played again and compared. If you know that nothing has changed, "
                f"{option('resume', True)} compares only a sample"
            )


def execute(
    plan: Plan, workers: Workers, note: Note, progress: Progress = lambda share: None
) -> None:
    decide_on_twins(plan, workers, note)
    with writing(plan):
        plan.begin()
    try:
        _play_missing_runs(plan, workers, progress)
    except BaseException:
        with suppress(OSError, CutShort):  # The last manifest that was saved still holds.
            plan.tidy()
        raise
    with writing(plan):
        plan.tidy()


def _play_missing_runs(plan: Plan, workers: Workers, progress: Progress) -> None:
    by_experiment = without_repeats(plan.missing_runs())
    all_seconds = sum(missing.seconds for missing in chain.from_iterable(by_experiment))
    seconds_done = 0.0

    def store(missing: MissingRuns, finished: FinishedPart) -> None:
        nonlocal seconds_done
        with writing(plan):
            for one in [missing, *missing.copies]:
                one.writer.add(one.series, finished)
        seconds_done += missing.whole.seconds_per_run * len(finished.part.runs)
        progress(seconds_done / all_seconds)

    workers.run(in_order(by_experiment, of_users_code=True), store)
    workers.run(in_order(by_experiment, of_users_code=False), store)


@contextmanager
def writing(plan: Plan) -> Iterator[None]:
    """Turn a failure to write the plan's results into an error that says how to carry on."""
    try:
        yield
    except OSError as error:
        raise CutShort(f"cannot write to {plan.folder}: {error.strerror}") from error
