"""Controls that break direction and timing. Directed weights are believed only if they beat both.

Slow, correlated traces predict each other whichever way time runs, so predicting held-out
activity does not show who drives whom.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from bouton.analytics.recovery.holdout import convincing, share_removed
from bouton.analytics.recovery.recordings import Block

ROUGH_MARGIN = 1.5
"""Where the weights are rough, the traces must gain this many times what a control does. A test
alone is not enough there: many pieces of a few animals make a slight difference significant."""


@dataclass(frozen=True)
class Controls:
    """The share of held-out variance that directed weights remove, when fitted alike to each."""

    recorded: float
    """The traces as they are."""
    reversed: float
    """The traces run backwards, which keeps their correlations and turns direction round."""
    shifted: float
    """Each trace shifted in time by its own amount, which keeps only its own dynamics."""
    beats_reversed: bool
    """Whether the recorded traces gain more, by a paired t-test at 5% and by any margin asked."""
    beats_shifted: bool

    @property
    def passed(self) -> bool:
        return self.beats_reversed and self.beats_shifted


def run_controls(
    blocks: list[Block],
    held_out_gains: Callable[[list[Block]], tuple[np.ndarray, np.ndarray]],
    *,
    rough: bool,
) -> Controls:
    """Compare the blocks with their controls.

    `held_out_gains` fits weights to blocks, and returns the `gains` and `values` of an `Estimate`.
    `rough` says that the weights vary much between recordings.
    """
    random = np.random.default_rng(0)
    recorded, values = held_out_gains(blocks)
    backwards, _ = held_out_gains([reversed_in_time(each) for each in blocks])
    shifted, _ = held_out_gains([shifted_in_time(each, random) for each in blocks])

    def beats(control: np.ndarray) -> bool:
        needed = (ROUGH_MARGIN if rough else 1) * max(control.sum(), 0)
        return convincing(recorded - control, level=0.05) and bool(recorded.sum() > needed)

    return Controls(
        recorded=share_removed(recorded, values),
        reversed=share_removed(backwards, values),
        shifted=share_removed(shifted, values),
        beats_reversed=beats(backwards),
        beats_shifted=beats(shifted),
    )


def reversed_in_time(block: Block) -> Block:
    """The same frames from last to first, with the gaps between the same frames."""
    frames = np.arange(len(block.history))
    after_gap = np.append(True, block.history[:0:-1] == 0)
    history = frames - np.maximum.accumulate(np.where(after_gap, frames, 0))
    return Block(block.seen, block.values[::-1], history)


def shifted_in_time(block: Block, random: np.random.Generator) -> Block:
    """Rotate each trace by its own number of frames."""
    frames, neurons = block.values.shape
    shifts = random.choice(np.arange(frames), (neurons,), replace=neurons > frames)
    traces = [np.roll(trace, shift) for trace, shift in zip(block.values.T, shifts, strict=True)]
    return Block(block.seen, np.column_stack(traces), block.history)
