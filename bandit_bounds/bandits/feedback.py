"""What a policy is told after a round, and when."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from bandit_bounds.core.errors import InputError


@dataclass(frozen=True)
class Feedback:
    is_full: bool = False
    """Whether every arm's reward is seen, and not only that of the arm played."""
    batch: int = 1
    delay: int = 0

    @property
    def is_late(self) -> bool:
        return self.batch > 1 or self.delay > 0

    def arrived_by(self, t: int) -> int:
        """How many rounds' rewards have arrived when round t is over. They arrive in order."""
        return max(0, t // self.batch * self.batch - self.delay)

    def first_round_with(self, n_rounds: int) -> int:
        """The first round that is played knowing the rewards of so many rounds."""
        return -(-(n_rounds + self.delay) // self.batch) * self.batch + 1


IMMEDIATE = Feedback()


class Courier:
    """Carries one run's rewards to its player."""

    def __init__(self, feedback: Feedback, player: Any) -> None:
        if feedback.is_full and not hasattr(player, "observe"):
            raise InputError("feedback=full needs a policy with observe(rewards), which takes every arm's reward")
        self.feedback, self.player = feedback, player
        self.on_the_way: deque[tuple[int, Any]] = deque()

    def end_round(self, t: int, arm: int, seen: Any) -> None:
        """`seen` is the arm's reward, or under full feedback all of them."""
        if self.feedback.is_late and hasattr(self.player, "played"):
            self.player.played(arm)
        self.on_the_way.append((arm, seen))
        while len(self.on_the_way) > t - self.feedback.arrived_by(t):
            arm, seen = self.on_the_way.popleft()
            if self.feedback.is_full:
                self.player.observe(seen)
            else:
                self.player.update(arm, seen)


class CountsRewards(ABC):
    """For a player that depends on each arm's rewards alone, and not on the round."""

    @abstractmethod
    def update(self, arm: int, reward: float) -> None: ...

    def played(self, arm: int) -> None:  # noqa: B027
        """Nothing changes until the reward arrives."""

    def observe(self, rewards: Iterable[float]) -> None:
        for arm, reward in enumerate(rewards):
            self.update(arm, reward)


class CountsRounds:
    """For a player that needs the round t, or what it knew at the time of play, even if rewards come late."""

    def __init__(self) -> None:
        self.t = 1
        self._awaiting: deque[Any] = deque()

    def at_play(self) -> Any:
        """What to remember of this round until its reward arrives."""

    def played(self, arm: int) -> None:
        self._awaiting.append(self.at_play())
        self.t += 1

    def arrival(self) -> Any:
        """What was remembered of the round whose reward this is. An immediate reward also ends its round."""
        if not self._awaiting:
            self.played(-1)
        return self._awaiting.popleft()
