"""A TCP relay on loopback, so that the lab has a wire to cut: forward.py FROM_PORT TO_PORT."""

import asyncio
import contextlib
import sys


async def copy(reader, writer):
    with contextlib.suppress(ConnectionError), contextlib.closing(writer):
        while chunk := await reader.read(2**16):
            writer.write(chunk)
            await writer.drain()


async def serve(from_port, to_port):
    async def relay(client_reader, client_writer):
        reader, writer = await asyncio.open_connection("127.0.0.1", to_port)
        await asyncio.gather(copy(client_reader, writer), copy(reader, client_writer))

    server = await asyncio.start_server(relay, "127.0.0.1", from_port)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(serve(*map(int, sys.argv[1:])))
