"""The tree of boxes over all pieces: walking it, and keeping it around pieces that move."""

from physics.core.kernel import kernel
from physics.core.vectors import Vec3, greater, lesser
from physics.ground.layout import Ground, Piece

ROOT, END = 1, 0

LEAF_MARGIN = 0.5
"""m. Room around a moving piece, so that most ticks leave the tree as it is."""


@kernel
def is_within(a: Vec3, b: Vec3) -> bool:
    """Whether no component of `a` exceeds that of `b`."""
    return (a.x <= b.x) & (a.y <= b.y) & (a.z <= b.z)


@kernel
def overlaps(low: Vec3, high: Vec3, other_low: Vec3, other_high: Vec3) -> bool:
    return is_within(low, other_high) & is_within(other_low, high)


@kernel
def after(node: int) -> int:
    """The node that follows this one's whole subtree, or END. A walk needs no stack."""
    node += 1
    while node & 1 == 0:
        node >>= 1
    return END if node == ROOT else node


@kernel
def refit(ground: Ground, piece: Piece) -> None:
    """Keeps the tree around where a piece is and was."""
    leaf = ground.tree[piece.leaf]
    low, high = lesser(piece.low, piece.former_low), greater(piece.high, piece.former_high)
    room = LEAF_MARGIN if piece.is_movable else 0.0
    margin = Vec3(room, room, room)
    is_covered = is_within(leaf.low, low) & is_within(high, leaf.high)
    is_snug = is_within(leaf.high - leaf.low, high - low + margin * 4.0)
    if is_covered and is_snug and leaf.has_movable == piece.is_movable:
        return
    leaf.low, leaf.high, leaf.has_movable = low - margin, high + margin, piece.is_movable
    ground.status[0].refits += 1
    node = piece.leaf >> 1
    while node != END:
        branch, left, right = ground.tree[node], ground.tree[2 * node], ground.tree[2 * node + 1]
        branch.low, branch.high = lesser(left.low, right.low), greater(left.high, right.high)
        branch.has_movable = left.has_movable | right.has_movable
        node >>= 1


@kernel
def mark_changed(ground: Ground, piece: Piece, tick: int) -> None:
    piece.changed_tick = tick
    node = piece.leaf
    while node != END and ground.tree[node].changed_tick != tick:
        ground.tree[node].changed_tick = tick
        node >>= 1


@kernel
def is_disturbed_near(ground: Ground, low: Vec3, high: Vec3, team: int) -> bool:
    """Whether a body of another team moved, came, went or changed inside a box in this tick."""
    tick = ground.status[0].tick
    node = ROOT
    while node != END:
        branch = ground.tree[node]
        if branch.changed_tick == tick and overlaps(branch.low, branch.high, low, high):
            if branch.piece < 0:
                node *= 2
                continue
            piece = ground.pieces[branch.piece]
            is_own = piece.is_present and team != 0 and ground.bodies[piece.body].team == team
            is_here = overlaps(piece.low, piece.high, low, high)
            if not is_own and (is_here or overlaps(piece.former_low, piece.former_high, low, high)):
                return True
        node = after(node)
    return False
