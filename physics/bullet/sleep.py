"""Lets Bullet put a chassis to sleep only once the solver has found it at rest."""

from physics.bullet.assembly import Assembly
from physics.bullet.mirror import Mirror

LONG_AGO = 1e3  # s at rest to report to Bullet, which is more than its own timer needs


class Sleep:
    def __init__(self, mirror: Mirror) -> None:
        self.allowed: dict[Assembly, None] = {}  # these sleep when Bullet's island does
        self._own_thresholds: dict[Assembly, tuple[float, float]] = {}
        self._mirror = mirror

    def add(self, assembly: Assembly) -> None:
        node = assembly.node
        self._own_thresholds[assembly] = node.linear_sleep_threshold, node.angular_sleep_threshold
        self.wake(assembly)

    def remove(self, assembly: Assembly) -> None:
        self.wake(assembly)
        node, thresholds = assembly.node, self._own_thresholds.pop(assembly)
        node.linear_sleep_threshold, node.angular_sleep_threshold = thresholds

    def wake(self, assembly: Assembly) -> None:
        """Keeps it awake too: Bullet's own rule would freeze a car that rolls under 0.8 m/s."""
        node = assembly.node
        node.linear_sleep_threshold = node.angular_sleep_threshold = 0.0
        node.set_active(True)
        self.allowed.pop(assembly, None)
        self._mirror.set_asleep(node, False)

    def allow(self, assembly: Assembly) -> None:
        """Bullet puts it to sleep, once all that it touches or is joined to is ready as well."""
        node = assembly.node
        node.linear_sleep_threshold = node.angular_sleep_threshold = 1.0
        node.deactivation_time = LONG_AGO
        self.allowed[assembly] = None

    def notice_sleepers(self) -> None:
        for assembly in [each for each in self.allowed if not each.node.active]:
            del self.allowed[assembly]
            assembly.chassis.is_asleep = True
            self._mirror.set_asleep(assembly.node, True)
