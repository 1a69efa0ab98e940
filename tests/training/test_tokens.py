"""Skeletons as tokens, and the token network in C against PyTorch."""

import pytest
import torch

from marrow import token_model, token_trees
from marrow.network import TrainingError
from marrow.networks.tokens import Tokens, prepare
from marrow.point_model import PARTS, PLANS, POINTS, SLOTS, VOTES
from marrow.token_model import BRANCH, END, FIRST_JOINT, FIRST_TYPE
from parity import check_parity, scramble

ROOT, HIPS, CHEST, HEAD, EYE, HAIR, THIGH, SHIN, TOES, TAIL = 1, 2, 4, 6, 8, 13, 21, 22, 25, 29
BODY, TEMPLATE, SPRING = ([BRANCH, FIRST_TYPE + number] for number in range(3))


def creature(right_knee=0.0):
    """Rooted at the chest, under a root on the floor, with three toes on each leg."""
    rows = [
        (-1, ROOT, 0, (0, -0.5, 0)),
        (0, CHEST, 0, (0, 0.2, 0)),
        (1, HEAD, 0, (0, 0.4, 0)),
        (2, HAIR, 0, (0, 0.4, -0.1)),
        (2, EYE, 0, (0, 0.45, 0.1)),
        (1, HIPS, 0, (0, 0, 0)),
        (5, TAIL, 0, (0, 0, -0.1)),
        (6, TAIL, 0, (0, 0, -0.2)),
    ]
    for side, sign, lift in ((1, 1, 0), (2, -1, right_knee)):
        thigh = len(rows)
        rows += [
            (5, THIGH, side, (0.1 * sign, 0, 0)),
            (thigh, SHIN, side, (0.1 * sign, lift - 0.3, 0)),
        ]
        rows += [(thigh + 1, TOES, side, (x * sign, lift - 0.5, 0.1)) for x in (0.05, 0.1, 0.15)]
    parents, roles, sides, positions = map(torch.tensor, zip(*rows, strict=True))
    labels = torch.stack([roles, sides], 1)
    return {"rig_joints": positions, "rig_parents": parents, "rig_labels": labels}


def written(rig):
    joints, mirrored = token_trees.simplify(
        rig["rig_joints"], rig["rig_parents"].tolist(), rig["rig_labels"]
    )
    return *token_trees.write(joints), mirrored


def chain(*roles, side=0):
    return [FIRST_JOINT + 3 * role + side for role in roles]


def random_reading():
    torch.manual_seed(4)
    return {
        "votes": 0.15 * torch.randn(POINTS, VOTES, 3),
        "doubts": 0.1 * torch.rand(POINTS, VOTES),
        "parts": torch.randn(POINTS, PARTS),
        "plan": torch.randn(PLANS),
        "slot_positions": 0.2 * torch.randn(SLOTS, 3),
        "slot_doubts": 0.1 * torch.rand(SLOTS),
        "slot_presence": 3 * torch.randn(SLOTS),
    }


def test_a_symmetric_skeleton_is_written_as_its_left_half_from_the_hips():
    tokens, joints, parents, mirrored = written(creature())
    assert mirrored
    assert tokens.tolist() == [
        *(BODY + chain(HIPS, CHEST, HEAD)),
        *(TEMPLATE + chain(THIGH, SHIN, TOES, side=1)),
        *(SPRING + chain(TAIL, TAIL)),
        *(SPRING + chain(HAIR)),
        END,
    ]
    assert parents.tolist() == [0, 0, 1, 0, 3, 4, 0, 6, 2]
    assert joints[5].tolist() == pytest.approx([0.1, -0.5, 0.1])


def test_a_posed_skeleton_is_written_whole():
    tokens, _, _, mirrored = written(creature(right_knee=0.2))
    assert not mirrored
    assert tokens[10:15].tolist() == TEMPLATE + chain(THIGH, SHIN, TOES, side=2)


@pytest.mark.parametrize("right_knee", [0.0, 0.2])
def test_the_token_network_matches_pytorch(right_knee):
    reading, network = random_reading(), Tokens({})
    model = scramble(network.build())
    tokens, joints, parents, mirrored = written(creature(right_knee))
    places = token_model.find_places(reading, mirrored)
    (logits,) = model([token_model.describe(places, tokens, joints, parents)])
    logits["parents"] = logits["parents"][logits["parents"].isfinite()]
    inputs = {
        "votes": torch.cat([reading["votes"], reading["doubts"][..., None]], 2),
        "part_odds": reading["parts"].softmax(1),
        "plan_odds": reading["plan"].softmax(0),
        "slot_votes": torch.cat([reading["slot_positions"], reading["slot_doubts"][:, None]], 1),
        "slot_presence": reading["slot_presence"],
        "mirrored": torch.tensor([int(mirrored)]),
        "tokens": tokens,
        "joints": joints,
        "parents": parents,
    }
    check_parity("tokens", model.state_dict(), network.metadata(), inputs, logits)


def test_it_learns_a_tree():
    network, example = Tokens({}), creature()
    network.prepared[id(example)] = example, prepare(random_reading(), example)
    model, batch = network.build(), network.collate([example], torch.Generator(), True)
    optimisers = network.optimisers(model)
    for _ in range(40):
        loss, figures = network.loss(model, batch)
        model.zero_grad()
        loss.backward()
        for optimiser in optimisers:
            optimiser.step()
    assert figures["token_loss"] < 0.3 and figures["parent_loss"] < 0.1
    assert figures["place_miss"] < 150 * batch["0.misses"].amin(1).mean()


def test_training_asks_for_a_point_network():
    with pytest.raises(TrainingError, match="--set points=FILE"):
        Tokens({}).collate([creature()], torch.Generator(), True)
