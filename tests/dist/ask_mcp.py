"""usage: ask_mcp.py SQL SERVER...

Writes through an MCP server with the SDK's client, undoes the write, and prints orders after each.
"""

import asyncio
import json
import sys

from mcp import Client, StdioServerParameters


async def main(sql, command, *arguments):
    async with Client(StdioServerParameters(command=command, args=list(arguments))) as client:

        async def call(tool, **given):
            result = await client.call_tool(tool, given)
            assert not result.is_error, result.content[0].text
            return json.loads(result.content[0].text)

        write = await call("write", sql=sql)
        print((await call("query", sql="SELECT state FROM orders"))["rows"][0][0])
        await call("undo", write_id=write["write_id"])
        print((await call("query", sql="SELECT state FROM orders"))["rows"][0][0])


asyncio.run(main(*sys.argv[1:]))
