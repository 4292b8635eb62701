"""Runs a list of tool calls against a server with the protocol's official client, and prints the answers as JSON.

usage: client.py CALLS.json SERVER [ARGUMENTS]
A call with "cancel" is cancelled at its first progress notification.
"""

import asyncio
import json
import os
import sys
import time
from pathlib import Path

from mcp import ClientSession, StdioServerParameters, types
from mcp.client.stdio import stdio_client


async def run_call(session, call):
    progress = []
    has_begun = asyncio.Event()

    async def note(_done, _total, message):
        progress.append(message)
        has_begun.set()

    request_id = session._request_id
    start = time.monotonic()
    pending = asyncio.create_task(session.call_tool(call["tool"], call["arguments"], progress_callback=note))
    if call.get("cancel"):
        await has_begun.wait()
        cancellation = types.CancelledNotification(params=types.CancelledNotificationParams(requestId=request_id))
        await session.send_notification(types.ClientNotification(cancellation))
        answered, _ = await asyncio.wait([pending], timeout=1)
        pending.cancel()
        return {"answered": bool(answered)}
    result = await pending
    return {
        "error": result.content[0].text if result.isError else None,
        "answer": result.structuredContent,
        "progress": progress,
        "seconds": round(time.monotonic() - start, 3),
    }


async def main():
    server = StdioServerParameters(command=sys.argv[2], args=sys.argv[3:], env=dict(os.environ))
    async with stdio_client(server) as streams, ClientSession(*streams) as session:
        await session.initialize()
        tools = [tool.name for tool in (await session.list_tools()).tools]
        answers = [await run_call(session, call) for call in json.loads(Path(sys.argv[1]).read_text())]
    print(json.dumps({"tools": tools, "answers": answers}))


asyncio.run(main())
