from gymnasium.error import ResetNeeded


class HostError(RuntimeError):
    """The simulator could not start, failed, or went away."""


class CallOrderError(ResetNeeded, RuntimeError):
    """A call came at the wrong time, such as a step before any reset or after closing."""


class PolicyError(RuntimeError):
    """A policy gave no action, took too long, or is not a pure function."""


def error_for(code: str, message: str) -> Exception:
    """The exception for one of the host's refusals."""
    if code in ("BAD_CONFIG", "BAD_ARGUMENT", "BAD_FILE", "BAD_FRAME", "INCOMPATIBLE"):
        return ValueError(message)
    if code == "POLICY_FAILED":
        return PolicyError(message)
    return CallOrderError(message) if code == "BAD_CALL_ORDER" else HostError(message)
