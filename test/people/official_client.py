"""The official Python client, given only the mesh's address. It calls each tool that it reads.

Each line out is a page to open, or a tool's result.
"""

import asyncio
import json
import sys
from typing import Any

from mcp import Client
from mcp.client.oauth import BrowserAuth


def say(**message: Any) -> None:
    print(json.dumps(message), flush=True)


async def open_url(url: str) -> None:
    say(open=url)


async def main(url: str) -> None:
    async with Client(url, auth=BrowserAuth("Python client", open_url=open_url)) as client:
        while line := await asyncio.to_thread(sys.stdin.readline):
            result = await client.call_tool(**json.loads(line))
            say(result=result.model_dump(mode="json", by_alias=True))


asyncio.run(main(sys.argv[1]))
