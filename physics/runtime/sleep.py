"""Who decides that a chassis sleeps: first its group, and only then Bullet."""

from physics.group import WheelControllerGroup as Group
from physics.mirror import Mirror

LONG_AGO = 1e3  # s of stillness to claim to Bullet, once the group itself has found it still


class Sleep:
    def __init__(self, mirror: Mirror) -> None:
        self.dozing: dict[Group, None] = {}  # may sleep, when Bullet's island does
        self._own_thresholds: dict[Group, tuple[float, float]] = {}
        self._mirror = mirror

    def add(self, group: Group) -> None:
        node = group.node
        self._own_thresholds[group] = node.linear_sleep_threshold, node.angular_sleep_threshold
        self.stir(group)

    def remove(self, group: Group) -> None:
        self.stir(group)
        node = group.node
        node.linear_sleep_threshold, node.angular_sleep_threshold = self._own_thresholds.pop(group)

    def stir(self, group: Group) -> None:
        """Bullet's own rule would freeze a car that rolls slower than 0.8 m/s."""
        node = group.node
        node.linear_sleep_threshold = node.angular_sleep_threshold = 0.0
        node.set_active(True)
        self.dozing.pop(group, None)
        self._mirror.set_asleep(node, False)

    def let_doze(self, group: Group) -> None:
        """Bullet puts it to sleep, once all that it touches or is joined to is ready as well."""
        node = group.node
        node.linear_sleep_threshold = node.angular_sleep_threshold = 1.0
        node.deactivation_time = LONG_AGO
        self.dozing[group] = None

    def notice_sleepers(self) -> None:
        for group in [group for group in self.dozing if not group.node.active]:
            del self.dozing[group]
            group.raw.is_asleep = True
            self._mirror.set_asleep(group.node, True)
