"""A client for a Skillbus mesh, over HTTP. It needs only the standard library."""

from .client import Skillbus
from .jobs import JobHandle
from .reply import Approval, Error, Reply, SkillbusError
from .tools import Toolbox, ToolFormat, ToolResult

__all__ = [
    "Approval",
    "Error",
    "JobHandle",
    "Reply",
    "Skillbus",
    "SkillbusError",
    "ToolFormat",
    "ToolResult",
    "Toolbox",
]
