"""A spiking network moves FlyGym's NeuroMechFly in MuJoCo and feels it move. It plots the path.

    pip install flygym && python examples/bodies/neuromechfly.py [--seconds 2] [--out path.png]

The circuit is our own, and stands for no animal's. Each coxa is swung until its sensors say that it is far enough,
and they then start the opposite stroke. So the rhythm comes from the loop through the body, and stops without it.
"""

import argparse
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from flygym import Simulation
from flygym.anatomy import AxisOrder, JointPreset, Skeleton
from flygym.compose import ActuatorType, FlatGroundWorld, KinematicPosePreset, NeuroMechFly
from flygym.utils.math import Rotation3D
from numpy.typing import NDArray
from salticid import Network

LEGS = ("lf", "rm", "lh", "rf", "lm", "rh")
#: Of the network, and of the body, between two exchanges: 2 ms.
STEPS = 20
#: In µN mm, of a fully active group, and in radians from the neutral pose.
SWING_TORQUE, LIFT_TORQUE, STROKE = 20.0, 14.0, 0.25

circuit: dict[str, Any] = {"tonic": {"size": 10, "to": {}}, "starter": {"size": 10, "to": {}}}
for at, leg in enumerate(LEGS):
    for own, other in (("forward", "back"), ("back", "forward")):
        # Each stroke's neurons hold the other's down, until their sensors stop them.
        circuit[f"{leg}_{own}"] = {"size": 8, "to": {f"{leg}_{other}": -150}}
        circuit[f"{leg}_is_{own}"] = {"size": 12, "to": {f"{leg}_{own}": -100}}
        circuit["tonic"]["to"][f"{leg}_{own}"] = 30
    # One tripod starts forward, and the other back.
    circuit["starter"]["to"][f"{leg}_{'back' if at < 3 else 'forward'}"] = -100
drive = [{"neurons": "tonic", "rate_hz": 200, "start_ms": 2}, {"neurons": "starter", "rate_hz": 300, "end_ms": 20}]
experiment = {"circuit": circuit, "drive": drive}


def make_body() -> tuple[Any, list[int]]:
    """Gives the simulation, and each coxa's position among the joints."""
    fly = NeuroMechFly(name="fly")
    skeleton = Skeleton(axis_order=AxisOrder.YAW_PITCH_ROLL, joint_preset=JointPreset.LEGS_ONLY)
    fly.add_joints(skeleton, neutral_pose=KinematicPosePreset.NEUTRAL)
    joints = {joint.name: joint for joint in fly.get_jointdofs_order()}
    swings = [f"c_thorax-{leg}_coxa-pitch" for leg in LEGS]
    lifts = [f"{leg}_coxa-{leg}_trochanterfemur-pitch" for leg in LEGS]
    fly.add_actuators([joints[name] for name in swings + lifts], ActuatorType.MOTOR, forcerange=(-65, 65))
    world = FlatGroundWorld()
    world.add_fly(fly, [0, 0, 0.5], Rotation3D("quat", [1, 0, 0, 0]))
    return Simulation(world), [list(joints).index(name) for name in swings]


def play(seconds: float, has_senses: bool) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Gives the thorax's path in mm, and the coxae's angles, at each exchange."""
    body, coxae = make_body()
    body.warmup(0.2)
    neutral = body.get_joint_angles("fly")[coxae]
    path, angles, activation = [], [], np.zeros((2, len(LEGS)))
    with Network(experiment) as network:
        motor = np.array([[network.select(f"{leg}_{way}") for leg in LEGS] for way in ("forward", "back")])
        sensors = np.array([[network.select(f"{leg}_is_{way}") for leg in LEGS] for way in ("forward", "back")])
        window = STEPS * network.dt_ms / 1000
        for _ in range(round(seconds / window)):
            ahead = neutral - body.get_joint_angles("fly")[coxae]
            if has_senses:
                hertz = 300.0 * (np.array([ahead, -ahead]) > STROKE)
                network.set_rates(sensors.ravel(), hertz.repeat(sensors.shape[2]))
            counts = np.bincount(network.advance(STEPS).neuron, minlength=network.neurons)
            goal = np.minimum(counts[motor].mean(axis=2) / window / 100, 1)
            activation += (goal - activation) * (1 - np.exp(-window / 0.02))
            # A leg is raised on its way forward, and pressed down on its way back.
            forward = activation[0] - activation[1]
            body.set_actuator_inputs(
                "fly", ActuatorType.MOTOR, -np.append(SWING_TORQUE * forward, LIFT_TORQUE * forward)
            )
            for _ in range(STEPS):
                body.step()
            path.append(body.get_body_positions("fly")[0, :2])
            angles.append(ahead)
    return np.array(path) - path[0], np.array(angles)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--seconds", type=float, default=2)
parser.add_argument("--out", default="neuromechfly.png")
arguments = parser.parse_args()
figure, (above, over_time) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
for name, has_senses in (("with senses", True), ("without", False)):
    path, angles = play(arguments.seconds, has_senses)
    strokes = np.count_nonzero(np.diff(np.sign(angles[np.abs(angles[:, 0]) > STROKE / 2, 0])))
    print(f"{name}: {strokes} strokes of the left foreleg, and {np.linalg.norm(path[-1]):.2f} mm from the start")
    above.plot(*path.T, label=name)
    over_time.plot(np.linspace(0, arguments.seconds, len(angles)), angles[:, 0])
above.set(xlabel="Forward (mm)", ylabel="Left (mm)", title="The thorax's path")
above.set_aspect("equal", "datalim")
above.legend()
over_time.set(xlabel="Time (s)", ylabel="Radians forward", title="The left foreleg's coxa")
figure.savefig(arguments.out, dpi=120)
