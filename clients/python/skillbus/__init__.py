"""A client for a Skillbus mesh, over HTTP. It needs only the standard library."""

from .client import Skillbus
from .reply import Approval, Error, Reply, SkillbusError
from .tools import Toolbox, ToolFormat, ToolResult

__all__ = [
    "Approval",
    "Error",
    "Reply",
    "Skillbus",
    "SkillbusError",
    "ToolFormat",
    "ToolResult",
    "Toolbox",
]
