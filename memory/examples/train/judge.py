"""Trains the judge's adapter: `scripts/train --data DATA --judge`; see docs/facts/accuracy.md.

Standard input is what `train --export` prints: the training turns, a blank line, and the dev turns.
"""

import hashlib
import json
import math
import random
import sys
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import torch
from huggingface_hub import snapshot_download
from minilm import Adapter, MiniLm
from safetensors.torch import save_file
from torch.nn import functional

ROOT = Path(__file__).resolve().parents[3]
ADAPTER = ROOT / "memory/src/judge/adapter.safetensors"
# A test holds the Rust engine to the logits of these.
PROBE_LOGITS = ROOT / "tests/fixtures/judge-logits.json"
PROBES = [
    "we don't squash, history has to stay readable",
    "make the Save button blue [SEP] Looks good.  … , then push",
    "run `make test-e2e` from ./web, never from the root",
    "Zawsze używaj pnpm. コミットは英語で 🙂",
    "the staging database is shared, " * 20,
]

FOLDS, BATCH = 3, 32
WARM_UP_EPOCHS, WARM_UP_RATE = 2, 2e-3
EPOCHS, RATE = 4, 1.5e-3
# Each epoch has every real fact so many times, this share of the other real claims, and so many
# invented claims of each origin.
REPEATS, NEGATIVES, INVENTED = 2, 0.35, {"told": 100, "passing": 300}
# What the scorer's lean counts for, beside the logit.
LEAN = 1.3
# The false alarms that the bars allow in cross-validation: active, and with candidates.
ALARMS = (0.005, 0.09)

Example = tuple[str, bool]
Bars = tuple[float, float]


@dataclass(eq=False)
class Claim:
    views: list[str]
    lean: float
    is_open: bool
    may_be_active: bool
    is_fact: bool | None


@dataclass(eq=False)
class Turn:
    owner: str
    origin: str
    has_fact: bool
    by_rule: str | None
    claims: list[Claim]

    def best(self, score: Callable[[Claim], float]) -> Bars:
        """The highest bars at which it yields an active fact, and anything."""
        active = [math.inf if self.by_rule == "active" else -math.inf]
        anything = [math.inf if self.by_rule else -math.inf]
        for claim in self.claims:
            if claim.is_open:
                (active if claim.may_be_active else anything).append(score(claim))
        return max(active), max(active + anything)

    def counts_for_alarms(self) -> bool:
        return self.origin == "random" and not self.has_fact


def parse(lines: str) -> list[Turn]:
    rows = [json.loads(line) for line in lines.split("\n") if line]
    return [Turn(**row | {"claims": [Claim(**it) for it in row["claims"]]}) for row in rows]


def labelled(turns: Iterable[Turn]) -> list[Claim]:
    return [claim for turn in turns for claim in turn.claims if claim.is_fact is not None]


def examples(claims: list[Claim]) -> list[Example]:
    return [(random.choice(claim.views), bool(claim.is_fact)) for claim in claims]


def fit(model: MiniLm, start: Adapter, epochs: list[list[Example]], rate: float) -> Adapter:
    batches: list[list[Example]] = []
    for epoch in epochs:
        # Texts of about one length share a batch, so that little of it is padding.
        epoch.sort(key=lambda example: len(model.tokens(example[0])) + 3 * random.random())
        cut = [epoch[at : at + BATCH] for at in range(0, len(epoch), BATCH)]
        batches += random.sample(cut, len(cut))
    adapter = {name: tensor.clone().requires_grad_() for name, tensor in start.items()}
    optimizer = torch.optim.AdamW(adapter.values(), rate, fused=True)
    for step, batch in enumerate(batches):
        done = (step + 0.5) / len(batches)
        optimizer.param_groups[0]["lr"] = rate * min(done / 0.1, (1 - done) / 0.9)
        logits = model.logits(adapter, [text for text, _ in batch], dropout=0.1)
        # Some labels are wrong, so none is taken as certain.
        targets = torch.tensor([0.98 if is_fact else 0.02 for _, is_fact in batch])
        torch.autograd.backward(functional.binary_cross_entropy_with_logits(logits, targets))
        torch.nn.utils.clip_grad_norm_(adapter.values(), 1)
        optimizer.step()
        optimizer.zero_grad()
    return {name: tensor.detach() for name, tensor in adapter.items()}


def logits(model: MiniLm, adapter: Adapter, texts: Iterable[str]) -> dict[str, float]:
    ordered = sorted(dict.fromkeys(texts), key=lambda text: len(model.tokens(text)))
    batches = (ordered[at : at + BATCH] for at in range(0, len(ordered), BATCH))
    found = (logit for batch in batches for logit in model.logits(adapter, batch).tolist())
    return dict(zip(ordered, found, strict=True))


def judged(model: MiniLm, adapter: Adapter, turns: list[Turn]) -> dict[Turn, Bars]:
    views = (view for turn in turns for claim in turn.claims for view in claim.views)
    found = logits(model, adapter, views)

    def score(claim: Claim) -> float:
        return sum(found[view] for view in claim.views) / len(claim.views) + LEAN * claim.lean

    return {turn: turn.best(score) for turn in turns}


class Trainer:
    """Warms up on the invented turns once, since they belong to no fold."""

    def __init__(self, model: MiniLm, turns: list[Turn]) -> None:
        self.model = model
        self.invented = {
            origin: labelled(turn for turn in turns if turn.origin == origin) for origin in INVENTED
        }
        claims = [claim for some in self.invented.values() for claim in some]
        epochs = [examples(claims) for _ in range(WARM_UP_EPOCHS)]
        self.start = fit(model, model.new_adapter(), epochs, WARM_UP_RATE)
        real = labelled(turn for turn in turns if turn.owner)
        self.first_guess = logits(model, self.start, (claim.views[0] for claim in real))

    def train(self, real: list[Turn]) -> Adapter:
        facts = [claim for claim in labelled(real) if claim.is_fact]
        others = [claim for claim in labelled(real) if not claim.is_fact]
        # The more that a claim looks like a fact, the more often it is drawn.
        guesses = torch.tensor([self.first_guess[it.views[0]] + LEAN * it.lean for it in others])
        epochs = []
        for _ in range(EPOCHS):
            drawn = torch.multinomial((0.3 * guesses).exp(), int(NEGATIVES * len(others)))
            claims = facts * REPEATS + [others[at] for at in drawn.tolist()]
            for origin, count in INVENTED.items():
                claims += random.sample(self.invented[origin], count)
            epochs.append(examples(claims))
        return fit(self.model, self.start, epochs, RATE)


def owners_by_fold(turns: list[Turn]) -> list[set[str]]:
    """Deals the owners out, largest first, each to the fold that has the fewest turns."""
    sizes = Counter(turn.owner for turn in turns)
    folds: list[set[str]] = [set() for _ in range(FOLDS)]
    for owner, _ in sizes.most_common():
        min(folds, key=lambda fold: sum(sizes[it] for it in fold)).add(owner)
    return folds


def choose_bars(scores: dict[Turn, Bars]) -> Bars:
    def bar(tier: int) -> float:
        ranked = sorted(best[tier] for turn, best in scores.items() if turn.counts_for_alarms())
        return ranked[-int(ALARMS[tier] * len(ranked))]

    return bar(0), bar(1)


def report(name: str, scores: dict[Turn, Bars], bars: Bars) -> None:
    def share(marks: list[bool]) -> str:
        return f"{sum(marks) / max(len(marks), 1):.3f} ({sum(marks)}/{len(marks)})"

    for tier, label in enumerate(["active", "with candidates"]):
        flagged = {turn: best[tier] >= bars[tier] for turn, best in scores.items()}
        precision = share([it.has_fact for it in flagged if flagged[it] and it.origin != "mined"])
        recall = share([flagged[it] for it in flagged if it.has_fact])
        alarms = share([flagged[it] for it in flagged if it.counts_for_alarms()])
        print(f"{name}, {label}: precision {precision}, recall {recall}, false alarms {alarms}")


def save(folder: Path, adapter: Adapter, bars: Bars, corpus: str) -> None:
    tensors = {name: it if name.startswith("head.") else it.half() for name, it in adapter.items()}
    checksum = hashlib.sha256(corpus.encode()).digest()
    tensors["head.corpus"] = torch.tensor(list(checksum), dtype=torch.uint8)
    tensors["head.bars"], tensors["head.lean"] = torch.tensor(bars), torch.tensor([LEAN])
    save_file(tensors, ADAPTER)
    probes = logits(MiniLm(folder, torch.float32), tensors, PROBES)
    rounded = {text: round(logit, 4) for text, logit in probes.items()}
    PROBE_LOGITS.write_bytes(f"{json.dumps(rounded, indent=2, ensure_ascii=False)}\n".encode())


def main() -> None:
    random.seed(0)
    torch.manual_seed(0)
    torch.set_num_threads(1)
    corpus, dev_lines = sys.stdin.buffer.read().decode().split("\n\n")
    turns, dev = parse(corpus), parse(dev_lines)
    real = [turn for turn in turns if turn.owner]
    files = ["model.safetensors", "tokenizer.json"]
    folder = Path(snapshot_download("sentence-transformers/all-MiniLM-L6-v2", allow_patterns=files))
    model = MiniLm(folder, torch.bfloat16)

    print("Warming up", file=sys.stderr)
    trainer = Trainer(model, turns)
    real_scores: dict[Turn, Bars] = {}
    dev_scores: dict[Turn, Bars] = {}
    for at, owners in enumerate(owners_by_fold(real), 1):
        print(f"Training fold {at} of {FOLDS}", file=sys.stderr)
        adapter = trainer.train([turn for turn in real if turn.owner not in owners])
        real_scores |= judged(model, adapter, [turn for turn in real if turn.owner in owners])
        dev_scores |= judged(model, adapter, [turn for turn in dev if turn.owner in owners])
    bars = choose_bars(real_scores)
    scorer_alone = {turn: turn.best(lambda claim: claim.lean) for turn in real}
    report("Cross-validated, no judge", scorer_alone, (1, 0))
    report("Cross-validated", real_scores, bars)
    report("Dev, owner left out", dev_scores, bars)

    print("Training on all owners", file=sys.stderr)
    save(folder, trainer.train(real), bars, f"{corpus}\n")


if __name__ == "__main__":
    main()
