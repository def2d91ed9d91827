"""Takes images and audio out of an output, since their base64 tells a model nothing."""

from __future__ import annotations

import base64
import contextlib
import re
from collections.abc import Callable
from typing import Any

from .reply import JsonObject, SkillbusError

IMAGE_TYPES = ("image/png", "image/jpeg", "image/webp")
"""Those that every provider reads. Any other would fail the model's whole request."""

BASE64 = re.compile(r"[A-Za-z0-9+/]+={0,2}")
SIGNATURES = {
    "image/png": re.compile(rb"\x89PNG\r\n\x1a\n"),
    "image/jpeg": re.compile(rb"\xff\xd8\xff"),
    "image/webp": re.compile(rb"RIFF.{4}WEBP", re.DOTALL),
}

# In base64 that is 5 MB, the least that any provider allows.
MAX_IMAGE_BYTES = 3_750_000
MAX_IMAGES = 10
MAX_BYTES_IN_ALL = 6 * 1024 * 1024


def load_images(
    attachments: list[JsonObject], read: Callable[[JsonObject], bytes]
) -> list[JsonObject]:
    """The images among an output's files, as blocks. Any other file stays a reference."""
    images = [
        file
        for file in attachments
        if file["media_type"].startswith("image/") and file["size"] <= MAX_IMAGE_BYTES
    ]
    blocks, total = [], 0
    for file in images[:MAX_IMAGES]:
        if (total := total + file["size"]) > MAX_BYTES_IN_ALL:
            break
        # The call has succeeded, and the model must hear that.
        with contextlib.suppress(SkillbusError):
            data = read(file)
            blocks += [
                {"type": "image", "mimeType": type, "data": base64.b64encode(data).decode()}
                for type, signature in SIGNATURES.items()
                if signature.match(data)
            ]
    return blocks


def split_media(output: Any) -> tuple[Any, list[JsonObject]]:
    """Looks in the lists among the output's fields, which is where an MCP skill has its blocks."""
    media: list[JsonObject] = []
    if not isinstance(output, dict):
        return output, media

    def detach(block: Any) -> Any:
        if not _is_media(block):
            return block
        media.append({field: block[field] for field in ("type", "mimeType", "data")})
        return {**block, "data": f"[attachment {len(media)}, not shown as text]"}

    rest = {
        name: [detach(block) for block in value] if isinstance(value, list) else value
        for name, value in output.items()
    }
    return rest, media


def images_in(media: list[JsonObject]) -> list[JsonObject]:
    return [block for block in media if block["mimeType"] in IMAGE_TYPES]


def _is_media(block: Any) -> bool:
    return (
        isinstance(block, dict)
        and block.get("type") in ("image", "audio")
        and isinstance(block.get("mimeType"), str)
        and isinstance(block.get("data"), str)
        and len(block["data"]) % 4 == 0
        and BASE64.fullmatch(block["data"]) is not None
    )
