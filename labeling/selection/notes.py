"""What a lead should know about a round's picks."""

from collections import Counter

from labeling.scoring.evaluation.metrics import PASS_MARK
from labeling.selection.choosing import Choice, Offer


def describe(choice: Choice) -> list[str]:
    found = Counter(offer.reason for offer in choice.picks)
    size = sum(choice.quotas.values())
    notes = []
    if found.total() < size:
        notes.append(
            f"Found only {found.total():,}, fewer than the {size:,} asked for: nothing else that this strategy "
            "looks for is left. Import more solutions, or use another strategy. No round picks a solution that was "
            "queued before: add those to a queue from the list of solutions."
        )
    if len(choice.quotas) > 1:
        notes += [
            f"{name} found {found[name]:,} for its share of {quota:,}."
            for name, quota in choice.quotas.items()
            if found[name] < quota
        ]
    wrong = [offer for offer in choice.picks if offer.reason == "convincing_wrong"]
    if weak := [number for number, offer in enumerate(wrong, start=1) if not _is_convincing(offer)]:
        notes.append(
            f"The wrong answers stopped being convincing: {len(weak):,} of {len(wrong):,} are not, from number "
            f"{weak[0]:,} on. Those have a step scored {PASS_MARK} or less or, with no score, an answer of their own."
        )
    if choice.rivals:
        notes.append(
            f"Doubtful references: {len(choice.rivals):,}. Nearly all samples of those problems agree on another "
            "answer, so they are ranked last until a lead confirms or corrects the reference in the admin."
        )
    if labelled := sum(offer.labelled for offer in choice.picks):
        notes.append(f"Picks that already have an imported label, as no others were left: {labelled:,}.")
    if by_majority := sum(offer.graded_by_majority for offer in choice.picks):
        notes.append(f"Picks with no reference, taken as right or wrong by their samples' majority: {by_majority:,}.")
    return notes


def _is_convincing(offer: Offer) -> bool:
    return offer.sharing > 1 if offer.lowest is None else offer.lowest > PASS_MARK
