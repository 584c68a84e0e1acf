"""Networks with memory, layer norms or their own forward act in the kernel as they do in PyTorch."""

import numpy as np
import pytest
import torch
from conftest import cli
from salticid import export_policy
from salticid.datasets import read_episodes
from salticid.sb3 import SpiderVecEnv
from sb3_contrib import RecurrentPPO
from stable_baselines3.common.vec_env import VecNormalize
from torch import nn

WORLD = ("--set", "noise=low", "--set", "max_ticks=60")


def expect_same_play(path, step):
    """`step` takes a row of signals and a state, which is None at first, and gives logits and a state."""

    def play(rows):
        state, each = None, []
        for row in rows:
            with torch.no_grad():
                logits, *_, state = step(torch.tensor(row, dtype=torch.float32)[None], state)
            each.append(logits.numpy().ravel())
        return np.array(each)

    frames = cli("replay", "--policy", path, "--seed", 3, *WORLD)["frames"]
    expected = play([list(frame["signals"].values()) for frame in frames[:-1]])
    assert np.ptp(expected, axis=0).max() > 0.003
    np.testing.assert_allclose([frame["brain"]["logits"] for frame in frames[1:]], expected, atol=1e-4, rtol=0)

    # More episodes than a sweep has lanes, so that some start where another has ended.
    out = path.with_name("data")
    cli("record", "--policy", path, "--seeds", "0..79", "--threads", 1, "--set", "max_ticks=6", "--out", out)
    episodes = list(read_episodes(out))
    assert len(episodes) == 80
    for episode in episodes:
        logits = play(episode.observations[:-1])
        chosen = logits[np.arange(len(logits)), episode.actions]
        np.testing.assert_allclose(chosen, logits.max(axis=1), atol=1e-4, rtol=0)


class Agent(nn.Module):
    def __init__(self, step, **parts):
        super().__init__()
        self.step = step
        for name, part in {"encoder": nn.Linear(75, 12), "head": nn.Linear(10, 9), **parts}.items():
            self.add_module(name, part)

    def forward(self, observations, state=None):
        return self.step(self, observations, state)


def gru_cell(self, x, state):
    state = self.memory(torch.tanh(self.encoder(x)), state)
    return self.head(state.relu()), state.sum().exp(), state


def lstm_cell(self, x, state):
    h, c = self.memory(nn.functional.relu(self.norm(self.encoder(x)), inplace=True), state and state["hc"].unbind())
    return self.head(h), {"hc": torch.stack([h, c])}


def sequence(self, x, state):
    outputs, state = self.memory(self.encoder(x).unsqueeze(1), state)
    return self.head(outputs[:, -1]), state


def last_state(self, x, state):
    _, state = self.memory(self.encoder(x)[None], state)
    return self.head(state[-1]), state.detach()


class NeedsZeros(nn.Module):
    def __init__(self):
        super().__init__()
        self.memory = nn.LSTMCell(75, 9)

    def forward(self, observations, state):
        h, c = state
        h, c = self.memory(observations, (h, c))
        return h, (h, c)


@pytest.mark.parametrize(
    "make",
    [
        lambda: Agent(gru_cell, memory=nn.GRUCell(12, 10)),
        lambda: Agent(lstm_cell, memory=nn.LSTMCell(12, 10, bias=False), norm=nn.LayerNorm(12, eps=0.01)),
        lambda: Agent(sequence, memory=nn.LSTM(12, 10, 2, batch_first=True, dropout=0.5)),
        lambda: Agent(last_state, memory=nn.GRU(12, 10, 3, bias=False)),
    ],
)
def test_a_module_with_its_own_forward(make, tmp_path):
    torch.manual_seed(0)
    agent = make()
    for parameter in agent.parameters():
        parameter.data *= 3
    export_policy(agent, tmp_path / "brain.safetensors")
    assert agent.training
    expect_same_play(tmp_path / "brain.safetensors", agent.eval())


def test_a_forward_that_must_be_given_zeros(tmp_path):
    agent = NeedsZeros()
    export_policy(agent, tmp_path / "brain.safetensors")
    expect_same_play(tmp_path / "brain.safetensors", lambda x, state: agent(x, state or torch.zeros(2, 1, 9)))


def test_a_forward_keeps_the_default_of_an_argument_that_is_no_state(tmp_path):
    class Plain(nn.Sequential):
        def forward(self, observations, squash=True):
            hidden = self[0](observations)
            return self[1](hidden.tanh() if squash else hidden)

    network = Plain(nn.Linear(75, 8), nn.Linear(8, 9))
    export_policy(network, tmp_path / "brain.safetensors")
    expect_same_play(tmp_path / "brain.safetensors", lambda x, _: (network(x), None))


def test_a_sequential_behind_a_normalisation(tmp_path):
    torch.manual_seed(0)
    norm, gru, head = nn.LayerNorm(75), nn.GRU(75, 7, 2), nn.Linear(7, 9)
    nn.init.normal_(norm.weight), nn.init.normal_(norm.bias)
    env = VecNormalize(SpiderVecEnv(8), clip_obs=3)
    env.reset()
    for action in range(9):
        env.step(np.full(8, action))
    env.close()
    export_policy(nn.Sequential(norm, gru, nn.Tanh(), head), tmp_path / "brain.safetensors", env=env)

    def step(x, state):
        outputs, state = gru(norm(torch.tensor(env.normalize_obs(x.numpy()))), state)
        return head(outputs.tanh()), state

    expect_same_play(tmp_path / "brain.safetensors", step)


def recurrent_ppo(env, **options):
    options = {"lstm_hidden_size": 12} | options
    return RecurrentPPO("MlpLstmPolicy", env, 0.01, 16, 32, 2, policy_kwargs=options, seed=0, device="cpu")


@pytest.mark.parametrize(
    ("normalised", "options"),
    [
        (False, {"n_lstm_layers": 2, "share_features_extractor": False, "lstm_kwargs": {"dropout": 0.3}}),
        (True, {"shared_lstm": True, "enable_critic_lstm": False, "activation_fn": nn.ReLU}),
        (False, {"enable_critic_lstm": False, "net_arch": [], "lstm_kwargs": {"bias": False}}),
    ],
)
def test_a_trained_recurrent_ppo(normalised, options, tmp_path):
    env = SpiderVecEnv(4, world={"noise": "low", "max_ticks": 20})
    env = VecNormalize(env) if normalised else env
    model = recurrent_ppo(env, **options).learn(192)
    env.close()
    model.save(tmp_path / "model.zip")
    loaded = RecurrentPPO.load(tmp_path / "model.zip")
    if normalised:
        with pytest.raises(ValueError, match="VecNormalize"):
            export_policy(loaded, tmp_path / "brain.safetensors")
    export_policy(model if normalised else loaded, tmp_path / "brain.safetensors")
    policy, logits = model.policy, []
    policy.action_net.register_forward_hook(lambda _, __, output: logits.append(output))

    def step(x, state):
        _, state = model.predict(env.normalize_obs(x.numpy()) if normalised else x.numpy(), state)
        return logits.pop(), state

    expect_same_play(tmp_path / "brain.safetensors", step)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"lstm_kwargs": {"bidirectional": True}}, "bidirectional"),
        ({"lstm_kwargs": {"proj_size": 4}}, "proj_size"),
        ({"lstm_kwargs": {"batch_first": True}}, "batch_first"),
        ({"activation_fn": nn.ELU}, "got ELU"),
    ],
)
def test_options_of_recurrent_ppo_that_are_refused(options, message, tmp_path):
    env = SpiderVecEnv(1)
    model = recurrent_ppo(env, **options)
    env.close()
    with pytest.raises(ValueError, match=message):
        export_policy(model, tmp_path / "brain")


def around(before=lambda x: x, state_in=lambda h: h, after=lambda h, x: h):
    def step(self, x, state):
        x = before(self.encoder(x))
        state = self.memory(x, state_in(torch.zeros(1, 10) if state is None else state))
        return self.head(after(state, x)), state

    return step


def counting(self, x, state):
    self.steps = getattr(self, "steps", 0) + 1
    return around()(self, x, None if self.steps % 100 == 0 else state)


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (around(before=lambda x: x.clamp(-1e3, 1e3)), "got clamp"),
        (around(before=lambda x: x[:, torch.arange(11, -1, -1)]), "got __getitem__"),
        (around(before=lambda x: [x.view(-1).clamp_(max=1e3), x][1]), "got clamp_"),
        (around(before=lambda x: [x.view(-1).tanh_(), x][1]), "in place"),
        (around(before=lambda x: -x if x.max() > 1e3 else x), "got __bool__"),
        (around(before=nn.functional.dropout), "got dropout"),
        (around(after=lambda h, x: h + x[:, :10]), "got add"),
        (around(state_in=lambda h: h.clamp(-5, 5)), "got clamp"),
        (around(state_in=lambda h: h + 1), "starts at zero"),
        (around(state_in=lambda h: None), "not handed its last state"),
        (counting, "keeps count"),
        (lambda self, x, state: self.missing, "failed with AttributeError"),
    ],
)
def test_a_forward_that_the_kernel_would_not_follow_is_refused(step, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        export_policy(Agent(step, memory=nn.GRUCell(12, 10)), tmp_path / "brain")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("layer", "message"),
    [(nn.GRUCell(75, 9), "its last state"), (nn.RNN(75, 9), "got RNN"), (nn.LayerNorm((1, 75)), "one dimension")],
)
def test_a_sequential_that_the_kernel_would_not_follow_is_refused(layer, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        export_policy(nn.Sequential(layer), tmp_path / "brain")
