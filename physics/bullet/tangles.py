"""Two vehicles that are put deep inside each other are tangled.

Pushing them apart would lift or throw them, so they pass through each other until they are no
longer neighbors. A vehicle that was just put somewhere joins a pile, which finds that out.
"""

from physics.body.hull.clearance import swept_box
from physics.body.hull.contacts import reset_filter
from physics.body.hull.features import Sweep
from physics.body.hull.obstacles import is_listed
from physics.body.hull.parts import VERTEX_FLOATS, part_at
from physics.bullet.coupling import displacement
from physics.bullet.neighbors import is_piled
from physics.bullet.pile_members import NONE, Member, Pile, member_body, member_number, tows
from physics.core.kernel import kernel, shared_kernel
from physics.core.tolerances import TANGLED_DEPTH
from physics.core.vectors import ZERO, norm
from physics.ground.bvh import END
from physics.ground.layout import Body, Ground
from physics.ground.overlaps import least_overlap
from physics.ground.triangles import Triangle, begin_search, next_batch

MIN_PLACEMENT = 0.02  # m that the user must have moved a chassis; rounding moves it less


@kernel
def note_placements(pile: Pile, chassis_count: int, dt: float) -> bool:
    """Returns whether there may be any pile."""
    has_any = False
    for index in range(chassis_count):
        row, coupling = pile.tables.chassis[index], pile.couplings[index]
        if row.inputs.collision_group != 0:
            body = pile.ground.bodies[coupling.inputs.body]
            is_new = not (coupling.state.has_history or row.state.is_asleep)
            body.is_placed = is_new or displacement(coupling.state, body, dt) > MIN_PLACEMENT
            has_any |= is_piled(body)
    return has_any


@kernel
def update_tangles(pile: Pile, count: int) -> None:
    for number in range(count):
        member = pile.members[number]
        is_placed = member.row != NONE and pile.ground.bodies[member.body].is_placed
        if is_placed and pile.couplings[member.row].state.neighbors.has_dynamic:
            _notice_tangles(pile, count, number)
    stays_tangled = False
    for number in range(count):
        member = pile.members[number]
        if pile.ground.bodies[member.body].is_tangled:
            stays_tangled |= _has_tangled_neighbor(pile, member)
            if not tows(pile, count, number):
                _set_tangled(pile, count, member.first, stays_tangled)
        stays_tangled &= tows(pile, count, number)


@kernel
def _notice_tangles(pile: Pile, count: int, number: int) -> None:
    """Contacts would not do, as they tell only how far each corner and edge has come through."""
    ground, member = pile.ground, pile.members[number]
    own, search = ground.bodies[member.body], pile.workspaces[number].chassis.hull_search
    box = swept_box(own, member_body(pile, number).motion, Sweep(ZERO, ZERO, 0.0), 0.0)
    batch, filtered = search.batch, pile.couplings[member.row].state.neighbors.filtered
    reset_filter(search.cast_filter, own)
    begin_search(batch)
    batch.skips_movable = False
    while batch.next_node != END:
        next_batch(ground, search.cast_filter, batch, box, 0.0, own.mask)
        for index in range(batch.count):
            triangle = batch.items[index]
            other = member_number(pile, count, triangle.body)
            is_vehicle = other != NONE and pile.members[other].row != NONE
            is_met = is_vehicle and not is_listed(filtered, triangle.body)
            if is_met and _cuts_deep(ground, triangle, own):
                _set_tangled(pile, count, member.first, True)
                _set_tangled(pile, count, pile.members[other].first, True)


@kernel
def _cuts_deep(ground: Ground, triangle: Triangle, body: Body) -> bool:
    size = min(norm(body.hull_half), norm(ground.bodies[triangle.body].hull_half))
    for number in range(body.hull_part_count):
        part = part_at(ground.geometry, body.hull_start, number)
        points = part.floats[part.start : part.start + VERTEX_FLOATS * part.vertex_count]
        depth = least_overlap(triangle, points, body.position, body.rotation) + part.radius
        if depth > TANGLED_DEPTH * size:
            return True
    return False


@shared_kernel
def _set_tangled(pile: Pile, count: int, first: int, is_tangled: bool) -> None:
    for number in range(first, count):
        member = pile.members[number]
        if member.first == first and member.row != NONE:
            pile.tables.chassis[member.row].state.is_tangled = is_tangled
            pile.ground.bodies[member.body].is_tangled = is_tangled


@kernel
def _has_tangled_neighbor(pile: Pile, member: Member) -> bool:
    neighbors, is_found = pile.couplings[member.row].state.neighbors.bodies, False
    for entry in range(neighbors.count):
        is_found |= pile.ground.bodies[neighbors.items[entry]].is_tangled
    return is_found
