"""How a server is set up."""

from collections.abc import Sequence
from typing import NamedTuple

from stalltree.rpc.security import Tls


class Settings(NamedTuple):
    host: str
    port: int
    workers: int
    rules: Sequence[str]
    hwconfigs: Sequence[str]
    tls: Tls
    token: str
    metrics: tuple[str, int] | None
    drain_seconds: float
    idle_seconds: float

    @property
    def address(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"
