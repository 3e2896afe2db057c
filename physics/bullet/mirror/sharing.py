"""Notices when a shape that several bodies share is resized through one of them."""

from panda3d.bullet import BulletShape

from physics.bullet.mirror.colliders import Size
from physics.bullet.mirror.proxy import BodyProxy, is_close


class SharedShapes:
    """Bullet keeps a body's scale in its shapes, so scaling one body resizes all that share one."""

    def __init__(self) -> None:
        self.resized: set[BulletShape] = set()
        self._users: dict[BulletShape, dict[BodyProxy, None]] = {}
        self._sizes: dict[BulletShape, Size] = {}
        self._registered: dict[BodyProxy, dict[BulletShape, Size]] = {}

    def update(self, body: BodyProxy) -> None:
        if self._registered.get(body) is body.sizes:
            return
        self.drop(body)
        self._registered[body] = body.sizes
        for shape, size in body.sizes.items():
            users = self._users.setdefault(shape, {})
            if users and not is_close(size, self._sizes[shape]):
                self.resized.add(shape)
            users[body], self._sizes[shape] = None, size

    def drop(self, body: BodyProxy) -> None:
        for shape in self._registered.pop(body, ()):
            del self._users[shape][body]
            if not self._users[shape]:
                del self._users[shape], self._sizes[shape]

    def users_of_resized(self) -> list[BodyProxy]:
        users = {body for shape in self.resized for body in self._users.get(shape, ())}
        return sorted(users, key=lambda body: body.index)
