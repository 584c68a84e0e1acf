"""Finds the layers of a module with its own `forward`, by watching every PyTorch call that it makes.

The module is accepted only if nothing but those layers lies between its input and its logits, and if each recurrent
one starts from zero and is handed back its own state. No value is compared within a tolerance.
"""

import copy
import inspect
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from .layers import SUPPORTED, Layer, Refusal, activated, dense, layer_norm, recurrent

STEPS = 8
CONVENTION = "forward(observations, state) to take one step and give (logits, state)"

#: These only copy or rearrange values.
MOVES = {
    *("view", "reshape", "flatten", "unflatten", "squeeze", "unsqueeze", "transpose", "swapaxes", "permute", "expand"),
    *("__getitem__", "__get__", "select", "cat", "concat", "stack", "chunk", "split", "unbind", "contiguous", "clone"),
    *("detach", "to", "cpu", "float", "double", "type_as", "as_tensor", "dropout"),
}
#: These read a tensor's shape or type, and none of its values.
SHAPE_READERS = {"__get__", "__len__", "size", "dim", "numel", "is_floating_point", "new_zeros", "zeros_like"}
ACTIVATIONS = {"tanh": "tanh", "tanh_": "tanh", "relu": "relu", "relu_": "relu"}
RECURRENT = {"gru": "gru", "gru_cell": "gru", "lstm": "lstm", "lstm_cell": "lstm"}


@dataclass(frozen=True)
class Memory:
    """One call of a recurrent layer."""

    before: list[Tensor]
    after: list[Tensor]


@dataclass(frozen=True)
class Route:
    """How a tensor came from this step's observation."""

    layers: Sequence[Layer] = ()
    memories: Sequence[Memory] = ()
    #: The first call that computed something which no layer does.
    changed_by: str | None = None
    #: A call that picked or reordered values, which only a state may go through.
    moved_by: str | None = None
    #: For the state of stacked layers, their output, which is also the last layer's part of it.
    holds: tuple[Tensor, Route] | None = None


def _tensors(value: Any) -> Iterator[Tensor]:
    if isinstance(value, Tensor):
        yield value
    elif isinstance(value, list | tuple | dict):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _tensors(each)


def _same(one: Tensor, other: Tensor) -> bool:
    return torch.equal(one.flatten().double(), other.flatten().double())


class Tracer(TorchFunctionMode):
    def __init__(self) -> None:
        super().__init__()
        #: By id, with the tensor, so that the id is not reused, and its values, which a view of it could overwrite.
        self._known: dict[int, tuple[Tensor, Tensor, Route]] = {}

    def mark(self, tensor: Tensor, route: Route) -> None:
        self._known[id(tensor)] = (tensor, tensor.clone(), route)

    def begin_step(self, observation: Tensor) -> None:
        for key, (tensor, values, route) in self._known.items():
            self._known[key] = (tensor, values, Route(changed_by=route.changed_by, moved_by="an earlier step's values"))
        self.mark(observation, Route())

    def route_of(self, tensor: Tensor) -> Route | None:
        """None for a tensor that does not depend on any observation."""
        if id(tensor) not in self._known:
            return None
        _, values, route = self._known[id(tensor)]
        return route if route.changed_by or _same(tensor, values) else Route(changed_by="a change in place")

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        name, kwargs = func.__name__, kwargs or {}
        sources = [(tensor, route) for tensor in _tensors([args, kwargs]) if (route := self.route_of(tensor))]
        result = func(*args, **kwargs)
        outputs = list(_tensors(result))
        if name in SHAPE_READERS and not (name in MOVES and outputs):
            return result
        is_in_place = name.endswith("_") and not name.endswith("__") and name not in ACTIVATIONS
        # A value that is read into Python could choose another way through `forward`, at some later step.
        is_read = not outputs and result is not None and bool(args) and isinstance(args[0], Tensor)
        if is_read or (sources and (is_in_place or not outputs)):
            raise Refusal(f"a forward of only {SUPPORTED}", name)
        if sources:
            for output in outputs:
                self.mark(output, self._follow(name, args, kwargs, sources, output, outputs))
        return result

    def _follow(
        self,
        name: str,
        args: Any,
        kwargs: Any,
        sources: list[tuple[Tensor, Route]],
        output: Tensor,
        outputs: list[Tensor],
    ) -> Route:
        (source, route), *others = sources
        changed_by = next((each.changed_by for _, each in sources if each.changed_by), None)
        if changed_by:
            return Route(changed_by=changed_by)
        if name in MOVES:
            is_whole = not others and _same(source, output)
            if route.holds and not others and _same(route.holds[0], output):
                return route.holds[1]
            return route if is_whole else Route(moved_by=name)
        if name in RECURRENT and args and source is args[0]:
            states = list(_tensors(args[1]))
            if all(any(other is state for state in states) for other, _ in others):
                return self._follow_recurrent(name, args, route, output, outputs)
        if others or not args or source is not args[0] or name not in (*ACTIVATIONS, "linear", "layer_norm"):
            return Route(changed_by=name)
        if route.moved_by:
            return Route(changed_by=route.moved_by)
        if name in ACTIVATIONS:
            layers = activated(route.layers, ACTIVATIONS[name])
        else:
            layer = (dense if name == "linear" else layer_norm)(*args[1:], **kwargs)
            layers = [*route.layers, layer] if layer.inputs == source.numel() else None
        return Route(layers, route.memories) if layers else Route(changed_by=name)

    def _follow_recurrent(self, name: str, args: Any, route: Route, output: Tensor, outputs: list[Tensor]) -> Route:
        if name.endswith("_cell"):
            weights = [each for each in args[2:] if each is not None]
            layers, after = recurrent(RECURRENT[name], weights, len(weights) == 4, 1, False), outputs
        else:
            weights, has_bias, depth, dropout, is_training, bidirectional = args[2:8]
            layers, after = recurrent(name, weights, has_bias, depth, bidirectional), outputs[1:]
            if dropout and is_training:
                return Route(changed_by="dropout")
        if route.moved_by or layers[0].inputs != args[0].numel():
            return Route(changed_by=route.moved_by or name)
        memory = Memory([each.clone() for each in _tensors(args[1])], [each.clone() for each in after])
        longer = Route([*route.layers, *layers], [*route.memories, memory])
        if _same(output, outputs[0]):
            return longer
        return Route(moved_by=f"the state of {name}", holds=(outputs[0].clone(), longer))


def _zero_states(model: nn.Module) -> Iterator[Any]:
    """What `forward` might take as its first state: None, or else zeros as its only recurrent layer takes them."""
    yield None
    parts = [each for each in model.modules() if isinstance(each, nn.RNNBase | nn.RNNCellBase)]
    if len(parts) == 1:
        (part,) = parts
        depth = [part.num_layers] if isinstance(part, nn.RNNBase) else []
        for batch in ([1], []):
            zeros = torch.zeros(*depth, *batch, part.hidden_size, dtype=next(part.parameters()).dtype)
            yield (zeros, zeros.clone()) if isinstance(part, nn.LSTM | nn.LSTMCell) else zeros


def _counters(model: nn.Module, state: Any) -> list[Any]:
    """Python's own numbers, which the tracer cannot follow."""
    held = list(state.values() if isinstance(state, dict) else state if isinstance(state, list | tuple) else [state])
    values = [*held, *(value for part in model.modules() for value in vars(part).values())]
    return [value for value in values if isinstance(value, int | float)]


def _require_carried(route: Route, earlier: Route | None) -> None:
    if earlier is None:
        if any(state.any() for memory in route.memories for state in memory.before):
            raise Refusal("a recurrent state that starts at zero", "another first state")
        return
    if [(each.describe(), each.pack()) for each in route.layers] != [
        (each.describe(), each.pack()) for each in earlier.layers
    ]:
        raise Refusal("the same layers at every step", "a forward that changes")
    for now, then in zip(route.memories, earlier.memories, strict=True):
        if not all(map(_same, now.before, then.after, strict=True)):
            raise Refusal(CONVENTION, "a recurrent layer that is not handed its last state")


def _play(model: nn.Module, shape: tuple[int, ...], state: Any) -> Sequence[Layer]:
    second = list(inspect.signature(model.forward).parameters.values())[1:2]
    needs_state = any(each.default is each.empty and each.kind is each.POSITIONAL_OR_KEYWORD for each in second)
    tracer, generator = Tracer(), torch.Generator().manual_seed(0)
    earlier: Route | None = None
    counters: list[Any] | None = None
    for _ in range(STEPS):
        observation = torch.randn(shape, generator=generator, dtype=next(model.parameters()).dtype)
        tracer.begin_step(observation)
        with torch.no_grad(), tracer:
            gives_state = needs_state or (second and state is not None)
            result = model(observation, state) if gives_state else model(observation)
        logits, state = (result[0], result[-1]) if isinstance(result, list | tuple) else (result, None)
        route = tracer.route_of(logits)
        if route is None:
            raise Refusal("logits that come from the observations", f"another {type(logits).__name__}")
        if route.changed_by or route.moved_by:
            raise Refusal(f"a forward of only {SUPPORTED}", route.changed_by or str(route.moved_by))
        _require_carried(route, earlier)
        counted, counters = counters, _counters(model, state)
        if counted not in (None, counters):
            raise Refusal("no memory but the recurrent layers'", "a forward that keeps count")
        earlier = route
    return earlier.layers if earlier else ()


def _copy_of(model: nn.Module) -> nn.Module:
    # PyTorch will not copy a result that is still part of a graph, and a module may have kept one.
    kept = _tensors([vars(part) for part in model.modules()])
    return copy.deepcopy(model, {id(each): each.detach().clone() for each in kept if not each.is_leaf}).cpu().eval()


def traced_layers(model: nn.Module) -> list[Layer]:
    """Nothing says what shapes `forward` takes, so the likely ones are tried, each on a copy of the module."""
    widths = dict.fromkeys(parameter.shape[-1] for parameter in model.parameters() if parameter.dim())
    failures: list[Exception] = []
    for width, batch, state in itertools.product(widths, [(1,), (1, 1), ()], _zero_states(model)):
        try:
            return list(_play(_copy_of(model), (*batch, width), copy.deepcopy(state)))
        except Exception as error:
            failures.append(error)
    for failure in failures:
        if isinstance(failure, Refusal):
            raise ValueError(f"{failure}, in {type(model).__name__}") from None
    cause = failures[0] if failures else None
    reason = f"which failed with {cause!r}" if cause else "which has no weights"
    raise Refusal(CONVENTION, f"{type(model).__name__}, {reason}") from cause
