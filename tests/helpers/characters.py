"""People to try the details on, as (vertices, faces): 1.75 m tall, Y up and facing +Z.

They share no code with the creatures that the networks learn from. A solid is a list of rounded
cones, each (head, tail, head's radius, tail's radius), whose union becomes one surface.
"""

import itertools

import numpy as np

SKULL, SKULL_RADIUS = np.array([0, 1.64, 0.01]), 0.11
SHOULDER = np.array([0.19, 1.41, 0])


def distance_to(cones, points):
    """Negative inside."""
    least = np.full(len(points), np.inf)
    for head, tail, first, last in cones:
        axis, offset = np.subtract(tail, head), points - head
        along = np.clip(offset @ axis / max(axis @ axis, 1e-12), 0, 1)
        gap = np.linalg.norm(offset - along[:, None] * axis, axis=1)
        least = np.minimum(least, gap - first - along * (last - first))
    return least


def surface(cones, cell, hollows=()):
    """Surface nets (Gibson, 1998), on a grid that is symmetric about x = 0."""
    ends = np.array([cone[:2] for cone in cones], float)
    margins = np.array([max(cone[2:]) + 2 * cell for cone in cones])[:, None]
    lows = np.floor((ends.min(1) - margins) / cell).astype(int)
    highs = np.ceil((ends.max(1) + margins) / cell).astype(int) + 1
    origin = lows.min(0)
    field = np.ones(highs.max(0) - origin)
    for cone, low, high in zip(cones, lows, highs, strict=True):
        block = field[tuple(map(slice, low - origin, high - origin))]
        points = (np.indices(block.shape).reshape(3, -1).T + low) * cell
        distances = distance_to([cone], points)
        if hollows:
            distances = np.maximum(distances, -distance_to(hollows, points))
        np.minimum(block, distances.reshape(block.shape), out=block)
    cubes, crossings, steps = [], [], np.eye(3, dtype=int)
    for axis in range(3):
        starts = np.argwhere(np.diff(field < 0, axis=axis))
        near, far = field[tuple(starts.T)], field[tuple((starts + steps[axis]).T)]
        u, v = steps[axis - 2], steps[axis - 1]
        around = starts[:, None] - [u + v, v, 0 * u, u]
        cubes.append(np.where((near < 0)[:, None, None], around, around[:, ::-1]))
        crossings.append(starts + np.outer(near / (near - far), steps[axis]))
    keys = np.ravel_multi_index(np.concatenate(cubes).reshape(-1, 3).T, field.shape)
    _, corners, counts = np.unique(keys, return_inverse=True, return_counts=True)
    points = np.repeat(np.concatenate(crossings), 4, axis=0)
    vertices = np.stack([np.bincount(corners, column) / counts for column in points.T], axis=1)
    return (vertices + origin) * cell, triangles(corners.reshape(-1, 4))


def triangles(quads):
    return np.concatenate([quads[:, [0, 1, 2]], quads[:, [0, 2, 3]]])


def sheet(grid, closed):
    """Joins (rows, columns, 3) points."""
    rows, columns = grid.shape[:2]
    numbers = np.arange(rows * columns).reshape(rows, columns)
    if closed:
        numbers = np.hstack([numbers, numbers[:, :1]])
    corners = numbers[:-1, :-1], numbers[1:, :-1], numbers[1:, 1:], numbers[:-1, 1:]
    return grid.reshape(-1, 3), triangles(np.stack(corners, axis=2).reshape(-1, 4))


def together(*meshes):
    starts = np.cumsum([0, *(len(vertices) for vertices, _ in meshes)])
    faces = [mesh[1] + start for mesh, start in zip(meshes, starts, strict=False)]
    return np.concatenate([vertices for vertices, _ in meshes]), np.concatenate(faces)


def ball(centre, radius):
    return centre, centre, radius, radius


def strand(points, radii):
    return [(*points[i : i + 2], *radii[i : i + 2]) for i in range(len(points) - 1)]


def mirror(cones):
    flip = np.array([-1, 1, 1])
    return [(flip * head, flip * tail, *radii) for head, tail, *radii in cones]


def along_arm(spread, distance, ahead=0.0):
    """A point of the left arm, which stands `spread` degrees off the body."""
    angle = np.radians(spread)
    return np.add(SHOULDER, [distance * np.sin(angle), -distance * np.cos(angle), ahead])


def hand(spread, fingers):
    """The left one: a mitten for no fingers; else a thumb, and the others in a fan."""
    wrist = along_arm(spread, 0.54)
    if not fingers:
        return [(wrist, along_arm(spread, 0.68, z), 0.03, 0.024) for z in (-0.02, 0, 0.02)]
    cones = [(wrist, along_arm(spread, 0.63, 0.115), 0.026, 0.015)]
    for z in np.linspace(-0.0155, 0.0155, fingers - 1) * (fingers - 2):
        points = [wrist, along_arm(spread, 0.64, z), along_arm(spread, 0.76 - abs(z) / 3, 1.9 * z)]
        cones += strand(points, [0.028, 0.017, 0.012])
    return cones


def leg(girth=1.0):
    points = [(0.09, 0.9, 0), (0.11, 0.5, 0.015), (0.11, 0.06, -0.01), (0.12, 0.035, 0.15)]
    return strand(points, [0.085 * girth, 0.055 * girth, 0.042, 0.035])


def arm(spread):
    return strand([along_arm(spread, d) for d in (0, 0.28, 0.54)], [0.055, 0.042, 0.03])


def flank(girth=1.0):
    points = [(0.06, 0.95, 0), (0.04, 1.12, 0), (0.07, 1.35, 0)]
    return strand(points, [0.1 * girth, 0.09 * girth, 0.11 * girth])


def body(spread=50, fingers=0, girth=1.0):
    left = [*arm(spread), *hand(spread, fingers), *leg(girth), *flank(girth)]
    left.append(((0, 1.41, 0), SHOULDER, 0.06, 0.055))
    return [*left, *mirror(left), ((0, 1.4, 0), SKULL, 0.05, 0.045), ball(SKULL, SKULL_RADIUS)]


def ponytail(end=1.2):
    points = [(0, 1.7, -0.07), (0, 1.69, -0.17), (0, 1.55, -0.21), (0, end, -0.19)]
    return strand(points, [0.025, 0.035, 0.045, 0.02])


def skirt(hem=0.55, flare=0.3):
    """An open sheet, from the waist."""
    down, turn = np.linspace(0, 1, 12)[:, None], np.linspace(0, 2 * np.pi, 32, endpoint=False)
    swell = np.sqrt(down)
    x, z = (0.145 + (flare - 0.145) * swell), (0.1 + (flare - 0.16) * swell)
    columns = np.broadcast_arrays(x * np.sin(turn), 1.08 + (hem - 1.08) * down, z * np.cos(turn))
    return sheet(np.stack(columns, axis=2), closed=True)


def cape():
    down, across = np.linspace(0, 1, 14)[:, None], np.linspace(-1, 1, 13)
    z = -0.09 - 0.17 * np.sqrt(down) + 0.05 * across**2
    columns = np.broadcast_arrays((0.15 + 0.15 * down) * across, 1.46 - 0.95 * down, z)
    return sheet(np.stack(columns, axis=2), closed=False)


def sword(spread=50):
    """Through the left fist, pointing ahead."""
    grip = along_arm(spread, 0.64)
    guard = (np.add(grip, [0, -0.07, 0.09]), np.add(grip, [0, 0.07, 0.09]), 0.02, 0.02)
    return [(np.add(grip, [0, 0, -0.1]), np.add(grip, [0, 0.1, 0.75]), 0.024, 0.02), guard]


def eyeball(side):
    return surface([ball(np.add(SKULL, [0.042 * side, 0.02, 0.088]), 0.022)], 0.006)


def mouth():
    """A hollow, for `surface`."""
    return [
        (np.add(SKULL, [x, -0.045, 0.02]), np.add(SKULL, [x, -0.045, 0.15]), 0.016, 0.016)
        for x in (-0.03, -0.015, 0, 0.015, 0.03)
    ]


def thigh_plate():
    """On the left thigh, from above the hip to the knee."""
    tops = [(0.11 + x, 0.98, 0.11 - abs(x) / 3) for x in (-0.03, 0, 0.03)]
    return surface([(top, np.add(top, [0, -0.3, -0.025]), 0.018, 0.018) for top in tops], 0.012)


def tube(head, tail, radius, sides=12):
    """A cylinder with lids."""
    axis = np.subtract(tail, head)
    across = np.cross(axis, [0, 0, 1] if abs(axis[2]) < 0.7 * np.linalg.norm(axis) else [0, 1, 0])
    u, v = (radius * w / np.linalg.norm(w) for w in (across, np.cross(across, axis)))
    turn = np.linspace(0, 2 * np.pi, sides, endpoint=False)[:, None]
    ring = np.cos(turn) * u + np.sin(turn) * v
    rows = [(0, 0), (0, 1), (0.25, 1), (0.5, 1), (0.75, 1), (1, 1), (1, 0)]
    return sheet(np.array([head + t * axis + size * ring for t, size in rows]), closed=True)


def robot():
    """Its parts: a ball at each elbow and knee, and a strut between any two joints."""
    hip, knee, ankle = np.array([(0.12, 0.9, 0), (0.12, 0.5, 0), (0.12, 0.06, 0)])
    arm = [along_arm(60, distance) for distance in (-0.04, 0.28, 0.54, 0.7)]
    left = [
        *strand(arm, [0.04, 0.035, 0.05, 0.05]),
        *strand([hip, knee, ankle], [0.055, 0.05, 0.05]),
        (ankle - [0, 0.01, 0.06], np.add(ankle, [0, -0.01, 0.16]), 0.05, 0.05),
    ]
    trunk = [((0, 0.86, 0), (0, 1.46, 0), 0.17), ((0, 1.45, 0), (0, 1.55, 0), 0.04)]
    struts = [
        tube(head, 0.99 * np.subtract(tail, head) + head, radius)
        for head, tail, radius, *_ in (*trunk, *left, *mirror(left))
    ]
    balls = [ball(arm[1], 0.055), ball(knee, 0.07)]
    balls += [*mirror(balls), ball(SKULL, SKULL_RADIUS)]
    return [*struts, *(surface([one], one[2] / 3.5) for one in balls)]


def cart():
    """Its parts: the body, and then four wheels."""
    hubs = itertools.product((-0.55, 0.55), (-0.8, 0.8))
    wheels = [tube((x - 0.08, 0.3, z), (x + 0.08, 0.3, z), 0.3, 20) for x, z in hubs]
    return [tube((0, 0.65, -1.3), (0, 0.65, 1.3), 0.47, 8), *wheels]


def staff(spread=50):
    """Upright, through the right fist."""
    grip = along_arm(spread, 0.65) * [-1, 1, 1]
    return tube(grip - [0, 0.6, 0], np.add(grip, [0, 0.7, 0.1]), 0.016)
