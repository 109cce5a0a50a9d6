"""Hiding small counts, and the other numbers from which they could be worked out. A count of 0 names no one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

HIDDEN = "hidden"


@dataclass(frozen=True)
class Disclosure:
    smallest: int

    def is_small(self, count: float) -> bool:
        return 0 < count < self.smallest

    def count(self, count: float) -> str:
        return f"<{self.smallest}" if self.is_small(count) else f"{count:,.0f}"

    def hides_share(self, cases: float, total: int) -> bool:
        """The cases that did not happen are a count too."""
        return total < self.smallest or self.is_small(cases) or self.is_small(total - cases)

    def share(self, cases: float, total: int) -> str:
        """Return the cases and their percentage, for a total that is shown nearby."""
        if total < self.smallest:
            return HIDDEN if total else "no occasion"
        if self.is_small(cases):
            return self.count(cases)
        if self.is_small(total - cases):
            return f"all but {self.count(total - cases)}"
        return f"{cases:,.1f}".removesuffix(".0") + f" ({cases / total:.1%})"

    def fraction(self, cases: float, total: int) -> str:
        if total < self.smallest:
            return f"{self.count(total)} in all" if total else "none to count"
        return f"{self.share(cases, total)} of {total:,}"

    def hidden_parts(self, parts: Sequence[int]) -> list[bool]:
        """Say which parts of a known total to hide: the small ones, then the next smallest while their sum is small."""
        hidden = [self.is_small(part) for part in parts]
        for index in sorted(range(len(parts)), key=parts.__getitem__):
            withheld = [part for part, is_hidden in zip(parts, hidden, strict=True) if is_hidden]
            if parts[index] and self.is_small(sum(withheld)):
                hidden[index] = True
        return hidden

    def parts(self, parts: Sequence[int]) -> list[str]:
        return [
            HIDDEN if is_hidden and not self.is_small(part) else self.count(part)
            for part, is_hidden in zip(parts, self.hidden_parts(parts), strict=True)
        ]

    def dwindling(self, counts: Sequence[int]) -> list[tuple[str, str]]:
        """Return what is left after each step, and what that step lost. No two exact counts differ by a small one."""
        left: list[str] = []
        exact: list[bool] = []
        below = 0
        for count in reversed(counts):
            exact.insert(0, not self.is_small(count - below))
            below = count if exact[0] else below
            blurred = f"{below + 1:,} to {below + self.smallest - 1:,}" if below else f"<{self.smallest}"
            left.insert(0, f"{count:,}" if exact[0] else blurred)
        lost = ["0"]
        for step in range(1, len(counts)):
            loss = counts[step - 1] - counts[step]
            is_telling = loss >= self.smallest and not (exact[step - 1] and exact[step])
            lost.append(f"{self.smallest} or more" if is_telling else self.count(loss))
        return list(zip(left, lost, strict=True))


def without_identifiers(text: str) -> str:
    """A setting that is SQL can name patients or dates. MIMIC-IV's ids have 8 digits."""
    return re.sub(r"(?<![\w.])\d{8,}\b|\b\d{4}-\d\d-\d\d\b", f"[{HIDDEN}]", text)
