import itertools
import random

import pytest

from expert_router import correlate, plot_agreement

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

WORDY = [f"step {n}: the answer would need a good deal of checking by a clinician" for n in range(11)]
SCALES = [
    (["wrong", "partly", "correct"], None),
    (["strongly disagree", "disagree", "neutral", "agree", "strongly agree"], None),
    (WORDY[:4], WORDY[:4]),
    (WORDY, WORDY),
    ([0, 1], None),
    ([0, 0.001, 0.002, 0.5, 1000, 1001], None),
    ([-1.23456e-4 * n for n in range(40)], None),
]


def random_agreement(seed):
    """Few distinct scores, so that the worst points lie on one another."""
    pick = random.Random(seed)
    labels, order = SCALES[seed % len(SCALES)]
    prefix = pick.choice(["", "$x^2$ ", "W" * 60, "St Elsewhere ward 7, admission of 2024-03-01, number "])
    ids = [f"{prefix}{n}" for n in range(pick.choice([12, 60, 400]))]
    scores = pick.choice([[0, 1], [0, 0.01, 0.5, 0.99, 1], [-3e7, 0, 5e7]])
    return correlate(
        {name: pick.choice(scores) for name in ids},
        {name: pick.choice(labels) for name in ids},
        order=order,
        resamples=100,
    )


def drawn_texts(figure, monkeypatch):
    from matplotlib.text import Text

    drawn, draw = [], Text.draw

    def recording(text, renderer):
        draw(text, renderer)
        if text.get_visible() and text.get_text():
            drawn.append((text.get_text(), text.get_window_extent(renderer)))

    monkeypatch.setattr(Text, "draw", recording)
    figure.draw_without_rendering()
    return drawn


@pytest.mark.parametrize("seed", range(14))
def test_no_text_overlaps_another_or_leaves_the_page(seed, monkeypatch):
    agreement = random_agreement(seed)
    figure = plot_agreement(agreement)
    drawn = drawn_texts(figure, monkeypatch)

    assert [(a, b) for (a, one), (b, other) in itertools.combinations(drawn, 2) if one.overlaps(other)] == []
    assert [text for text, box in drawn if figure.bbox.count_contains(box.corners()) < 4] == []
    names = [text.get_text() for text in figure.axes[0].texts]
    assert [name[-3:] for name in names] == [point.id[-3:] for point in agreement.worst[:5]]
    assert len(drawn) >= len(names) + 11
